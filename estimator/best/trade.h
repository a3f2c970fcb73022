#pragma once

#include <span>

#include "estimator/best/draft.h"
#include "estimator/best/effort.h"

namespace gpuscale::estimator::best {

/// A plan whose cost is within this factor of its floor is not worth more searching.
inline constexpr double kCloseEnough = 1.005;

/// Moves each pattern that is on new nodes to the cheapest kind that holds it.
void downsize(Draft& draft);

/// Makes a whole draft cheaper by trades: a few nodes are given up for none or for cheaper ones,
/// and their pods are squeezed in. No trade is tried that would bring the cost below `floor`.
void trade(Draft& draft, double floor, std::span<const double> values, Effort& effort);

}  // namespace gpuscale::estimator::best
