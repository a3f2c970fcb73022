#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/random.h"
#include "estimator/gang.h"
#include "estimator/offer.h"
#include "estimator/policy.h"
#include "estimator/stock/options.h"

namespace gpuscale::estimator {

/// Pods that want a place, and what can be bought for them.
struct Errand {
  std::vector<Demand> demands;
  std::vector<Offer> offers;
  Limits limits;
  std::vector<Gang> gangs;
};

/// `count` pods of one demand on each of `nodes` nodes, which are numbered from `node` on.
struct Placement {
  std::size_t demand = 0;
  /// The group of new nodes. Empty for a node of the snapshot.
  std::optional<std::size_t> offer;
  /// The number of a new node among its group's, from 0; or else a NodeId.
  std::size_t node = 0;
  std::int64_t count = 0;
  std::int64_t nodes = 1;
  Grants grants;  ///< The same on each node.
};

/// What became of one demand.
struct Fate {
  std::int64_t placed = 0;
  Reasons reasons;  ///< Why no group takes the rest, if there are any.
};

/// What a plan buys, and for how many pods.
struct Bill {
  std::vector<std::int64_t> newNodes;  ///< For each offer.
  std::optional<double> pricePerHour;  ///< Empty if a group that grows has no price.
  std::int64_t placed = 0;
};

struct Plan {
  Bill bill;
  std::vector<Placement> placements;  ///< In the order in which the pods take their devices.
  std::vector<Fate> fates;            ///< For each demand.
  std::vector<bool> isGangPlaced;
  Reasons passedOver;           ///< Why each group that does not grow does not.
  std::optional<Bill> ofStock;  ///< Under `best`, what `stock` would have bought.
  std::vector<double> values;   ///< What each demand's pod adds to the cost, if that is known.
};

/// What to buy. `cluster` is left as it was.
///
/// `stock` fills the room that there is, highest priority first, and then repeats
/// cluster-autoscaler's decision until no more pods can be placed. `best` plans for all groups at
/// once, and takes the plan of `stock` should that be better.
///
/// Under both, the pods of a gang that can't start count as not placed.
Plan makePlan(Snapshot& cluster, const Errand& errand, Policy policy, Random& random,
              const StockOptions& stock = {});

}  // namespace gpuscale::estimator
