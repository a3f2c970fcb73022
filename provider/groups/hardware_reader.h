#pragma once

#include <string>

#include "base/document/field.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::provider {

/// Reads a group's node and its devices: its `template`, with `gpu`, `resources`, `reserved`,
/// `labels` and `taints` laid over it. Throws InputError.
void decodeHardware(const Field& group, const std::string& gpuLabel, Warnings& warnings,
                    NodeGroup& into);

/// Labels for a group's nodes. Throws InputError for one that they can't have.
kube::StringMap::Entries decodeLabels(const Field& field);

}  // namespace gpuscale::provider
