#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimator/offer.h"

namespace gpuscale::estimator {

/// One kind of pod, as far as cluster-autoscaler tells an expander of it.
struct Work {
  std::int32_t priority = 0;
  kube::ResourceList requests;
  bool hasClaims = false;  ///< What they ask for is not told, so the pod counts as using one card.
};

/// A scale-up that someone else has worked out.
struct Bid {
  std::string group;
  kube::NodePtr node;  ///< Like the new ones.
  std::int64_t nodes = 0;
  std::optional<double> pricePerHour;  ///< Of one node.
  std::int64_t cards = 0;              ///< Physical ones, on each node.
  std::vector<std::int64_t> pods;      ///< How many it places of each Work.
};

struct Award {
  std::size_t winner = 0;
  Reasons outbid;  ///< For every other bid.
};

/// Chooses one of `bids`, which must not be empty. Each step narrows what the last has left:
///
/// 1. Not a GPU group that would add nodes for CPU-only pods which a CPU group takes for less.
/// 2. Those that place a pod of the highest priority.
/// 3. The lowest price for the work done. A pod's work is the lowest price, among the bids that
///    place it, of its share of a node. A bid with no price comes last.
/// 4. The fewest idle cards, then the fewest nodes, then the first name.
///
/// `accelerators` are the resources to treat as GPUs beside the known ones.
Award judge(std::span<const Work> work, std::span<const Bid> bids,
            std::span<const std::string> accelerators);

}  // namespace gpuscale::estimator
