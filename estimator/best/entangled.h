#pragma once

#include "estimator/best/effort.h"
#include "estimator/best/problem.h"

namespace gpuscale::estimator::best {

/// Adds up to `pods` more of each demand to `layout`, all of them entangled, node by node. A node
/// is bought only for a pod that its rules let onto none that is there.
///
/// Where the first pod of a kind lands can decide for all others. So while effort lasts, the whole
/// is tried again with each group as the first choice.
void placeEntangled(const Problem& problem, Layout& layout, const Counts& pods, Effort& effort);

}  // namespace gpuscale::estimator::best
