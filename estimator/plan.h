#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimator/scale_up.h"

namespace gpuscale::estimator {

/// Some pods of one demand on one node.
struct Placement {
  /// The group of a new node. Empty for a node of the snapshot.
  std::optional<std::size_t> offer;
  /// The number of a new node among its group's, from 0; or else a NodeId.
  std::size_t node = 0;
  std::int64_t count = 0;
  Grants grants;
};

/// What became of one demand.
struct Outcome {
  std::vector<Placement> placements;
  std::int64_t unplaced = 0;
  Reasons reasons;  ///< Why, if any are unplaced.
};

/// No plan that places the same pods can go below this. It compares volumes, resource by resource,
/// so a plan that reaches it is optimal, and one that does not may be too.
struct LowerBound {
  std::int64_t nodes = 0;
  std::optional<double> pricePerHour;
};

struct Plan {
  std::vector<std::int64_t> newNodes;  ///< For each offer.
  Reasons passedOver;                  ///< Why each group that does not grow does not.
  std::vector<Outcome> outcomes;       ///< For each demand.
  std::optional<double> pricePerHour;  ///< Empty if a group that grows has no price.
  LowerBound lowerBound;
};

/// What to buy for `demands`: fills the room that `cluster` has, highest priority first, and then
/// repeats the scale-up decision until no more pods can be placed. `cluster` is left as it was.
Plan makePlan(Snapshot& cluster, std::vector<Demand> demands, std::vector<Offer> offers,
              Limits limits, Policy policy, Random& random, const StockOptions& stock = {});

}  // namespace gpuscale::estimator
