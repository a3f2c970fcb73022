#pragma once

#include <functional>

#include "estimator/plan.h"

namespace gpuscale::estimator {

/// Nodes that are asked for at one time, and where the pods are meant to go.
struct Wave {
  std::vector<std::int64_t> newNodes;  ///< For each offer.
  std::vector<Placement> placements;   ///< The wave's own nodes are numbered from 0.
  Reasons passedOver;
  Reasons vetoed;  ///< The groups that could take pods, and that an expander ruled out.
  std::vector<double> values;
};

/// A policy's way to buy.
struct Buyer {
  /// It leaves the cluster as it was.
  std::function<Wave(Snapshot&, const Errand&)> buy;
  /// Otherwise it takes a node's sums of Volcano's resources for room.
  bool seesSingleCards = true;
  /// Otherwise it is asked again for pods that it left out, once their partners have landed.
  bool isThorough = true;
};

/// `random` and `options` must outlive it.
Buyer stockBuyer(Random& random, const StockOptions& options);
Buyer bestBuyer();

/// Has `buyer` buy for the errand, and sees where the pods can really go once all nodes of a wave
/// are there. A spread then has more domains than it had while the nodes were added one by one, and
/// single cards may be too small. Such pods are tried on any node, and then bought for again.
///
/// It fills in all of the plan but the gangs and the price.
Plan planInWaves(Snapshot& cluster, const Errand& errand, const Buyer& buyer);

}  // namespace gpuscale::estimator
