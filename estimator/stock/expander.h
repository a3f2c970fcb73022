#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "estimator/stock/decision.h"

namespace gpuscale::estimator {

/// What the options refer to.
struct Choice {
  std::span<const Demand> demands;
  std::span<const Offer> offers;
  const StockOptions* stock;
  Random* random;
  Reasons* outbid;  ///< Gets a reason for each option that is dropped.

  /// The node count that an expander is told of. For a zero-or-max group that is its maxSize.
  [[nodiscard]] std::int64_t nodesOf(const Option& option) const {
    const Offer& offer = offers[option.offer];
    return offer.zeroOrMax ? offer.maxSize : option.nodes;
  }
};

/// Drops all but the options that it likes best. It is given at least one, and only the price
/// expander may leave none.
using Expander = void (*)(std::vector<Option>& options, const Choice& choice);

using Score = std::function<double(const Option&)>;

/// For an expander that goes by a number. `measure` names it in a reason.
void keepLowest(std::vector<Option>& options, const Choice& choice, std::string_view measure,
                const Score& score);
void keepHighest(std::vector<Option>& options, const Choice& choice, std::string_view measure,
                 const Score& score);

/// cluster-autoscaler's default: the lowest sum of the idle share of cpu and that of memory, over
/// the capacity of the new nodes. It is blind to GPUs and prices.
void keepLeastWaste(std::vector<Option>& options, const Choice& choice);

/// How cluster-autoscaler breaks a tie.
void keepAnyOne(std::vector<Option>& options, const Choice& choice);

}  // namespace gpuscale::estimator
