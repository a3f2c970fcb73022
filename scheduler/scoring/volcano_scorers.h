#pragma once

#include <optional>
#include <vector>

#include "scheduler/scoring/kube_scorers.h"

// The score plugins of Volcano. They do not round.
namespace gpuscale::scheduler {

/// On a pod: one strategy and a JSON object of weights, in place of the configured resources.
inline constexpr const char* kStrategyAnnotation = "volcano.sh/resource-strategy-scoring-type";
inline constexpr const char* kWeightsAnnotation = "volcano.sh/resource-strategy-weight";

/// What those two say. Empty if the pod names no strategy; an empty map if they make no sense.
std::optional<ResourceStrategies> ownStrategies(const kube::StringMap& annotations);

/// From 0 to 100: the weighted mean of how free, or how full, the resources that the pod asks for
/// would be. A name may end in `*`; an exact one wins, then the longest. A pod can have its own.
Scorer resourceStrategyFit(ResourceStrategies resources);

/// The same with every resource MostAllocated, and no say for the pod.
Scorer binpack(const ResourceWeights& resources);

/// `sra`, from 0 to 100: lower by the weight of each scarce resource that the node has.
Scorer scarceResources(ResourceWeights scarce);

/// `deviceshare` with `binpack`: how full each of the pod's vGPU cards would be in percent, summed.
Scores fullestCards(const Contest& contest);

struct NodeOrderWeights {
  std::int64_t leastRequested = 1;
  std::int64_t mostRequested = 0;
  std::int64_t balancedResource = 1;
  std::int64_t nodeAffinity = kNodeAffinityWeight;
  std::int64_t taintToleration = kTaintTolerationWeight;
};

/// `nodeorder`: kube-scheduler's plugins, with nvidia.com/gpu among the resources to balance.
std::vector<WeightedScorer> nodeOrder(const NodeOrderWeights& weights);

}  // namespace gpuscale::scheduler
