#pragma once

#include <string>

#include "base/document/field.h"
#include "kube/node.h"

namespace gpuscale::provider {

/// A group's hardware: its `template`, with `gpu`, `resources`, `reserved`, `labels` and `taints`
/// laid over it. Throws InputError.
kube::Node decodeHardware(const Field& group, const std::string& gpuLabel, Warnings& warnings);

}  // namespace gpuscale::provider
