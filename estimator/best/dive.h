#pragma once

#include <optional>
#include <vector>

#include "estimator/best/draft.h"
#include "estimator/best/effort.h"

namespace gpuscale::estimator::best {

struct Dive {
  Draft draft;                 ///< The last few pods may be left to place.
  double relaxedCost = 0;      ///< With fractions of nodes, and the patterns that were found.
  bool hasSettled = false;     ///< The search ran out of patterns to lower that, not out of effort.
  std::vector<double> values;  ///< What a pod of each demand adds to that cost.
};

/// Column generation, from the patterns of `start`. The linear program prices the pods, a knapsack
/// finds patterns that are worth more than their node, and so on in turn. Then the patterns that
/// are used most are fixed, and the rest is solved again. `empty` has nothing placed.
///
/// Empty if the problem is too large for it.
std::optional<Dive> dive(const Draft& empty, const Draft& start, Effort& effort);

}  // namespace gpuscale::estimator::best
