#pragma once

#include <span>

#include "estimator/best/draft.h"
#include "estimator/best/effort.h"

namespace gpuscale::estimator::best {

/// Tries to place all that is left of `draft` on the nodes that it has and on `spare` ones, which
/// are given by their kinds. If it fails, the draft stays as it was.
///
/// Node after node is refilled from its own pods and those that are left over. A pod that stays
/// left over grows in value, until it pushes out others that are easier to place.
bool squeezeIn(Draft& draft, std::span<const std::size_t> spare, std::span<const double> values,
               Effort& effort);

}  // namespace gpuscale::estimator::best
