#pragma once

#include <string>
#include <vector>

#include "scheduler/scoring/contest.h"

// The score plugins of kube-scheduler and of Koordinator. All give whole numbers from 0 to 100.
namespace gpuscale::scheduler {

/// In the default profile. The other two have a weight of 1.
inline constexpr std::int64_t kTaintTolerationWeight = 3;
inline constexpr std::int64_t kNodeAffinityWeight = 2;

/// A point of RequestedToCapacityRatio's `shape`. Both figures are from 0 to 100.
struct CurvePoint {
  std::int64_t utilization = 0;
  std::int64_t score = 0;
};

struct FitArguments {
  Strategy strategy = Strategy::kLeastAllocated;
  std::vector<CurvePoint> curve;  ///< By rising utilization. If any, it replaces the strategy.
  ResourceWeights resources = {{kube::kCpu, 1}, {kube::kMemory, 1}};
};

/// The weighted mean of how free, or how full, the resources would be. An extended resource counts
/// only if the pod asks for it.
Scorer nodeResourcesFit(FitArguments arguments);

/// By how alike the used shares of `resources` would be.
Scorer balancedAllocation(std::vector<std::string> resources);

/// What the next two scorers go by. They are the only ones that scale a node's score by the
/// others'.
struct Standing {
  std::int64_t softTaints = 0;
  std::int64_t preference = 0;

  std::strong_ordering operator<=>(const Standing&) const = default;
};

Standing standingOf(const kube::Node& node, const kube::PodSpec& spec);

/// By the PreferNoSchedule taints that the pod does not tolerate.
Scores taintToleration(const Contest& contest);

/// By the pod's preferred terms.
Scores nodeAffinity(const Contest& contest);

/// Koordinator's: a strategy for each resource, of which those that the pod asks for count.
Scorer nodeResourcesFitPlus(ResourceStrategies resources);

/// Koordinator's: lower for a node that has `scarce` resources which the pod does not ask for.
Scorer scarceResourceAvoidance(std::vector<std::string> scarce);

}  // namespace gpuscale::scheduler
