#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "estimator/shape.h"

namespace gpuscale::estimator {

/// What is free on one node. Every packer, the scheduler and the drain simulation ask this one
/// class, so anything else that pods use up on a node, such as its devices, belongs here.
class Room {
 public:
  Room() = default;
  explicit Room(Amounts free) : free_(std::move(free)) {}

  /// Negative where a node is overcommitted.
  [[nodiscard]] std::int64_t free(ResourceId resource) const { return free_[resource]; }

  [[nodiscard]] bool fits(const Shape& shape) const {
    return std::ranges::all_of(shape.requests, [&](const Request& request) {
      return request.amount <= free_[request.resource];
    });
  }

  /// How many pods of `shape` fit.
  [[nodiscard]] std::int64_t capacityFor(const Shape& shape) const {
    if (!fits(shape)) return 0;  // The common answer, and it needs no division.
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
    for (const Request& request : shape.requests) {
      most = std::min(most, free_[request.resource] / request.amount);
    }
    return most;
  }

  /// Takes what `count` pods need, whether or not they fit. A negative count gives it back.
  void take(const Shape& shape, std::int64_t count) {
    for (const Request& request : shape.requests) {
      free_.add(request.resource, request.amount, -count);
    }
  }

 private:
  Amounts free_;
};

}  // namespace gpuscale::estimator
