#pragma once

#include <span>
#include <vector>

#include "estimator/best/problem.h"
#include "estimator/gang.h"

namespace gpuscale::estimator::best {

struct Solution {
  Layout layout;
  std::vector<double> values;  ///< For a Prover. It may be empty.
};

/// The most pods by priority, with gangs whole, and then the cheapest nodes.
Solution solve(const Problem& problem, std::span<const Gang> gangs);

}  // namespace gpuscale::estimator::best
