#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "estimator/offer.h"
#include "estimator/packer.h"
#include "estimator/policy.h"
#include "estimator/stock/options.h"

namespace gpuscale::estimator {

/// Growing one group.
struct Option {
  std::size_t offer = 0;
  Packing packing;
};

struct Decision {
  /// Empty if no group can take any pod. Its packing has no more nodes than are bought.
  std::optional<Option> chosen;
  /// What is bought, after limits, zero-or-max and balancing. The chosen group may get nothing.
  std::vector<Purchase> purchases;
  /// For each purchase, the pods that its nodes take. Groups that are balanced need not be alike,
  /// so these may hold fewer pods than the chosen packing.
  std::vector<Packing> packings;
  Reasons outbid;  ///< The groups that could have grown, and why each does not.
};

/// One scale-up decision: packs the pods for each group, and chooses among the groups.
Decision decideScaleUp(const Snapshot& cluster, std::span<const Demand> demands,
                       std::span<const Offer> offers, const Limits& limits, Policy policy,
                       const StockOptions& stock, Random& random);

/// Why each group does not grow for these pods. A group that could is left out, unless it is in
/// `vetoed`: the `outbid` of a decision that chose nothing.
Reasons explainRefusal(const Demand& pods, std::span<const Offer> offers, const Limits& limits,
                       const ResourceTable& resources, const Reasons& vetoed = {});

}  // namespace gpuscale::estimator
