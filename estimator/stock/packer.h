#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimator/round_robin.h"

namespace gpuscale::estimator {

/// Pods on new nodes of one kind.
struct Packing {
  std::int64_t nodes = 0;
  /// For each demand, where its pods went. The new nodes are numbered from 0.
  std::vector<std::vector<Share>> shares;
  std::vector<std::size_t> order;  ///< In which the demands were packed.
};

/// cluster-autoscaler's binpacking estimator, on at most `maxNodes` copies of `fresh`.
///
/// Shapes go in descending order of their share of a node's cpu plus their share of its memory;
/// GPUs play no part in that order. Each shape is first dealt to the nodes added so far, and then
/// fills new ones. `cluster` matters only to pods that are tied to others; without those, the cost
/// is the square of the number of shapes, whatever the number of pods.
///
/// Where cluster-autoscaler's order is random, this one is fixed, and does not depend on the order
/// of `demands`.
Packing packLikeAutoscaler(const Snapshot& cluster, const NodeState& fresh,
                           std::span<const Demand> demands, std::int64_t maxNodes);

}  // namespace gpuscale::estimator
