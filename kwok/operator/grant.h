#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kube/node.h"
#include "kwok/operator/topology.h"

namespace gpuscale::kwok {

/// fake-gpu-operator's mark on a node whose GPUs are not real.
inline constexpr const char* kFakeGpuLabel = "run.ai/fake.gpu";

/// What the operator gives one node. As constructed, it is nothing.
struct Grant {
  kube::StringMap::Entries labels;
  kube::ResourceList resources;
  std::string migConfig;  ///< The MIG configuration that is in force, if any.
};

/// The grant for `node`, as it is without one, under this topology and its `nvidia.com/mig.config`.
/// If that label asks for the impossible, `lastMigConfig` stays in force, as on a real card. What
/// the node's owner should know is added to `notes`.
Grant grantFor(const kube::Node& node, const NodeTopology& topology,
               const std::string& lastMigConfig, std::vector<std::string>& notes);

/// True for `nvidia.com/gpu` and for MIG instances.
bool isNvidiaResource(std::string_view name);

}  // namespace gpuscale::kwok
