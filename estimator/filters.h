#pragma once

#include <cstdint>
#include <string>

#include "estimator/snapshot.h"
#include "kube/workload.h"

namespace gpuscale::estimator {

/// True if the node's cordon, taints and labels let the pod on. Room is not looked at.
bool admits(const kube::Node& node, const kube::PodSpec& spec);
/// The same, and its volumes can be had there. The pod's rules are a Gate's to apply.
bool admits(const kube::Node& node, const Shape& shape);

/// True if a DaemonSet with this template has a pod on the node.
bool runsOn(const kube::PodTemplate& daemonSet, const kube::Node& node);

/// True if the node meets the pod's nodeSelector and required node affinity.
bool matchesLabels(const kube::Node& node, const kube::PodSpec& spec);

/// How many more pods of `shape` the node can take, up to `most`.
inline std::int64_t capacityOf(const NodeState& state, const Shape& shape,
                               std::int64_t most = kNoLimit) {
  if (!state.isPresent()) return 0;
  const std::int64_t capacity = state.room.capacityFor(shape, most);
  return capacity > 0 && admits(*state.node, shape) ? capacity : 0;
}

/// Everything that keeps the pod off a group's new node, such as
/// "nvidia.com/gpu: needs 9, a node has 8". Empty if it fits.
std::string whyNot(const NodeState& fresh, const Shape& shape, const ResourceTable& resources);

}  // namespace gpuscale::estimator
