#pragma once

#include <optional>
#include <vector>

#include "estimator/best/draft.h"
#include "estimator/best/effort.h"

namespace gpuscale::estimator::best {

struct Dive {
  Draft draft;  ///< The last few pods may be left to place.
  std::vector<double>
      values;  ///< What a pod of each demand adds to the cost, with fractions of nodes.
};

/// Column generation, from `known` patterns. The linear program prices the pods, a knapsack
/// finds patterns that are worth more than their node, and so on in turn. Then the patterns that
/// are used most are fixed, and the rest is solved again. `empty` has nothing placed. Nodes of
/// rare kinds are left as they are in `start`.
///
/// Empty if the problem is too large for it.
std::optional<Dive> dive(const Draft& empty, const Draft& start, std::span<const Batch> known,
                         Effort& effort);

}  // namespace gpuscale::estimator::best
