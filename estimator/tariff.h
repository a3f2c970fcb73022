#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "estimator/offer.h"

namespace gpuscale::estimator {

/// Which of two plans places more: at the highest priority where they differ. Both give a number of
/// pods for each demand.
std::strong_ordering compareByPriority(std::span<const Demand> demands,
                                       std::span<const std::int64_t> a,
                                       std::span<const std::int64_t> b);

/// What `best` means by cheaper: the lower price, then fewer cards, then fewer nodes. If a group
/// that could be bought has no price, prices come last instead.
class Tariff {
 public:
  Tariff(std::span<const Offer> offers, std::span<const Demand> demands, const Limits& limits);

  /// The groups that are open, could take a pod, and have no price.
  [[nodiscard]] const std::vector<std::size_t>& unpriced() const { return unpriced_; }

  /// Both give a number of nodes for each offer.
  [[nodiscard]] bool isCheaper(std::span<const std::int64_t> nodes,
                               std::span<const std::int64_t> than) const;

  /// That order as one number for a node, from above 0 to about 1. It guides searches, and
  /// isCheaper() judges what they find.
  [[nodiscard]] double costOf(std::size_t offer) const { return costs_[offer]; }

 private:
  std::span<const Offer> offers_;
  std::vector<std::size_t> unpriced_;
  std::vector<double> costs_;
};

}  // namespace gpuscale::estimator
