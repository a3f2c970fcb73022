#pragma once

#include <span>
#include <vector>

#include "estimator/scale_up.h"

namespace gpuscale::estimator {

/// What the options refer to.
struct Choice {
  std::span<const Demand> demands;
  std::span<const Offer> offers;
  Random* random;
  Reasons* outbid;  ///< Gets a reason for each option that is dropped.
};

/// Drops all but the options that it likes best. At least one stays, and their order is kept.
using Expander = void (*)(std::vector<Option>& options, const Choice& choice);

/// cluster-autoscaler's default: the lowest sum of the idle share of cpu and that of memory, over
/// the capacity of the new nodes. It is blind to GPUs and prices.
void keepLeastWaste(std::vector<Option>& options, const Choice& choice);

/// The lowest price for the new nodes. A group with no price comes last.
void keepCheapest(std::vector<Option>& options, const Choice& choice);

void keepFewestGpus(std::vector<Option>& options, const Choice& choice);

void keepFirst(std::vector<Option>& options, const Choice& choice);

/// How cluster-autoscaler breaks a tie.
void keepAnyOne(std::vector<Option>& options, const Choice& choice);

}  // namespace gpuscale::estimator
