#pragma once

#include <span>
#include <string_view>

#include "estimator/offer.h"

namespace gpuscale::estimator {

/// Why each group does not grow for these pods. A group that could gets its reason in `vetoed`, or
/// else `otherwise`, and is left out if that is empty.
Reasons explainRefusal(const Snapshot& cluster, const Demand& pods, std::span<const Offer> offers,
                       const Limits& limits, const Reasons& vetoed = {},
                       std::string_view otherwise = "");

}  // namespace gpuscale::estimator
