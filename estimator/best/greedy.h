#pragma once

#include <span>

#include "estimator/best/draft.h"
#include "estimator/best/effort.h"

namespace gpuscale::estimator::best {

/// Places what is left of `draft`, pattern by pattern. The hardest pod is given a node, the node is
/// filled around it, and that is repeated for as long as the pods last. Each node gets at most so
/// many `steps`. It finishes even with no effort left.
void fillHardestFirst(Draft& draft, std::span<const double> values, std::int64_t steps,
                      Effort& effort);

/// The same for when not all can have a place: each node gets as many pods as it can hold.
void fillMostPods(Draft& draft, std::span<const double> values, Effort& effort);

}  // namespace gpuscale::estimator::best
