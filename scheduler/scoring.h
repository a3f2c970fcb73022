#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimator/snapshot.h"

namespace gpuscale::scheduler {

/// kube-scheduler's NodeResourcesFit with LeastAllocated: 0 to 100, by how much cpu and memory
/// would stay free. GPUs play no part.
std::int64_t leastAllocated(const estimator::NodeState& node, const estimator::Shape& pod);

/// Its NodeResourcesBalancedAllocation: 0 to 100, by how alike the used shares of the two would be.
std::int64_t balancedAllocation(const estimator::NodeState& node, const estimator::Shape& pod);

/// The total for each of `feasible` under the default profile: those two, TaintToleration with
/// weight 3, and NodeAffinity with weight 2.
std::vector<std::int64_t> scoreNodes(const estimator::Snapshot& snapshot,
                                     std::span<const estimator::NodeId> feasible,
                                     const estimator::Shape& pod);

}  // namespace gpuscale::scheduler
