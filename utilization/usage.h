#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimator/policy.h"
#include "estimator/snapshot.h"

/// How full a node is, and which nodes can go. Nothing here does I/O or reads a clock.
namespace gpuscale::utilization {

struct UsageOptions {
  std::string gpuLabel;
  std::span<const std::string> accelerators;  ///< Resources that the user counts as such.
  /// Such pods leave both what is requested and what is allocatable.
  bool ignoreDaemonSets = false;
  bool ignoreMirrorPods = false;
  Time now;
};

/// Requests over allocatable, for one resource. It can exceed 1.
struct Figure {
  std::string resource;
  double share = 0;
};

struct Usage {
  /// The figure that decides. Empty if the node lacks the resources that it would be judged by.
  std::optional<Figure> deciding;
  /// It is held to the GPU threshold, not to the general one.
  bool isGpuNode = false;
};

/// A figure for each resource that the node has, but for its count of pods.
std::vector<Figure> figuresOf(const estimator::NodeState& node,
                              const estimator::ResourceTable& resources,
                              const UsageOptions& options);

/// Under `stock`, a node with the GPU label or with one of the five GPU resources that
/// cluster-autoscaler knows is judged by that one resource. Under `best`, a node with accelerators
/// of any kind is judged by the fullest of them. Under both, any other node is judged by the fuller
/// of cpu and memory.
Usage usageOf(const estimator::NodeState& node, const estimator::ResourceTable& resources,
              const UsageOptions& options, estimator::Policy policy);

/// It should have ended half a minute ago, and cluster-autoscaler no longer waits for it.
bool isLongTerminating(const kube::Pod& pod, Time now);

}  // namespace gpuscale::utilization
