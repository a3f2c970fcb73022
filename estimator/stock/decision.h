#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "estimator/offer.h"
#include "estimator/stock/options.h"
#include "estimator/stock/packer.h"

namespace gpuscale::estimator {

/// Growing one group.
struct Option {
  std::size_t offer = 0;
  std::int64_t nodes = 0;
  std::vector<std::int64_t> pods;  ///< That they take, of each demand.
};

struct Decision {
  /// What is bought, after limits, zero-or-max and balancing. The chosen group may get nothing.
  std::vector<Purchase> purchases;
  /// For each purchase, the pods that its nodes take. Groups that are balanced need not be alike,
  /// so these may hold fewer pods than the chosen packing.
  std::vector<Packing> packings;
  Reasons outbid;  ///< The groups that could have grown, and why each does not.
};

/// One scale-up decision of cluster-autoscaler: packs the pods for each group, and chooses among
/// the groups.
Decision decideScaleUp(const Snapshot& cluster, std::span<const Demand> demands,
                       std::span<const Offer> offers, const Limits& limits,
                       const StockOptions& stock, Random& random);

}  // namespace gpuscale::estimator
