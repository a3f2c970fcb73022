#pragma once

#include <vector>

#include "estimator/best/draft.h"
#include "estimator/best/effort.h"

namespace gpuscale::estimator::best {

/// Patterns that use up, to the last unit, all measures that are about equally scarce on a kind;
/// those with few pods first. A plan near the bound then needs such patterns, and a search by value
/// rarely comes upon them. Each is a batch with no limit on its nodes.
///
/// All small sets of pods are listed, as far as the effort goes, and matched up by their sums.
std::vector<Batch> findExactFills(const Model& model, Effort& effort);

}  // namespace gpuscale::estimator::best
