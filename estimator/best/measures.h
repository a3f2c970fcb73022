#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimator/room.h"

namespace gpuscale::estimator::best {

/// Something of which a node has so much, and of which each pod takes at least so much.
struct Measure {
  std::int64_t capacity = 0;
  std::vector<std::int64_t> weights;  ///< For each shape.
};

/// True if the measures of `room` tell all that there is to know of whether such pods fit.
bool isFlat(const Room& room, const Shape& shape);

/// Sums that no set of these pods on this node can exceed. For plain resources they are exact. For
/// devices and cards they are necessary and not sufficient, as they add up what lies on several.
std::vector<Measure> measure(const Room& room, std::span<const Shape* const> shapes,
                             const ResourceTable& resources);

}  // namespace gpuscale::estimator::best
