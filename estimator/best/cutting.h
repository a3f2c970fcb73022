#pragma once

#include <vector>

#include "estimator/best/effort.h"
#include "estimator/best/problem.h"

namespace gpuscale::estimator::best {

/// Adds up to `pods` more of each demand to `layout`, none of them entangled: first as many of the
/// `owed` ones as it can, then as many as it can, then at the lowest cost.
///
/// Returns what a pod of each demand adds to that cost, or nothing if there was no need to know.
std::vector<double> placeByPatterns(const Problem& problem, Layout& layout, const Counts& pods,
                                    const Counts& owed, Effort& effort);

}  // namespace gpuscale::estimator::best
