#pragma once

#include <optional>
#include <string>

#include "kwok/operator/topology.h"

namespace gpuscale::kwok {

/// A pool's `gpu`: a profile, from its ConfigMap or else built in, with the overrides laid over it.
NodeTopology decodeProfiledGpu(const Field& field, const ProfileSource& profiles);

/// Two or three numbers with dots between them. Empty for a field that has no content.
std::optional<std::string> decodeDottedVersion(const Field& field);

}  // namespace gpuscale::kwok
