#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimator/policy.h"
#include "estimator/snapshot.h"
#include "utilization/device_usage.h"

/// How full a node is, and which nodes can go. Nothing here does I/O or reads a clock.
namespace gpuscale::utilization {

struct UsageOptions {
  std::string gpuLabel;
  std::span<const std::string>
      accelerators;  ///< Resources and drivers that the user counts as such.
  /// Such pods leave both what is requested and what is allocatable.
  bool ignoreDaemonSets = false;
  bool ignoreMirrorPods = false;
  Time now;
  bool stockReadsCounters = true;  ///< cluster-autoscaler does from 1.36.
};

/// Requests over allocatable for one resource, or the share that is taken of one `driver/pool`. It
/// can exceed 1.
struct Figure {
  std::string resource;
  double share = 0;
};

struct Usage {
  std::optional<Figure> deciding;
  bool isGpuNode = false;  ///< It is held to the GPU threshold, not to the general one.
  std::string problem;     ///< Why no figure decides, if none does.
};

/// How many of the cards that Volcano shares out on a node are taken. Each counts by the fullest of
/// its memory, its cores and its slots, and a unit of `gpu-number` is a whole one.
double sharedCardsTaken(const estimator::NodeState& node,
                        const estimator::ResourceTable& resources);

/// A figure for each resource that the node has, but for its count of pods. Where it has MIG
/// resources beside others, `nvidia.com/mig-*` stands for them all, each by its share of a card.
/// Likewise `volcano.sh/gpu-*` or `volcano.sh/vgpu-*` is sharedCardsTaken over the node's cards.
std::vector<Figure> figuresOf(const estimator::NodeState& node,
                              const estimator::ResourceTable& resources,
                              const UsageOptions& options);

/// Under `stock`, a node with the GPU label or with one of the five GPU resources that
/// cluster-autoscaler knows is judged by that one resource; else a node with slices by its fullest
/// pool, of whatever driver; else by the fuller of cpu and memory.
///
/// Under `best`, a node with accelerators of any kind is judged by the fullest of them, and any
/// other by the fullest of cpu, memory and its pools.
Usage usageOf(const estimator::NodeState& node, const estimator::Snapshot& snapshot,
              const UsageOptions& options, estimator::Policy policy);

/// It should have ended half a minute ago, and cluster-autoscaler no longer waits for it.
bool isLongTerminating(const kube::Pod& pod, Time now);

}  // namespace gpuscale::utilization
