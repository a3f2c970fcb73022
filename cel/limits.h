#pragma once

#include <cstddef>

#include "cel/error.h"

namespace gpuscale::cel {

/// The first three are those of Kubernetes. The bound on depth is what makes recursion safe.
inline constexpr std::size_t kMaxSourceBytes = 10'240;
inline constexpr std::size_t kMaxDepth = 250;
inline constexpr std::size_t kMaxCost = 1'000'000;
inline constexpr std::size_t kMaxWeight = 10 * kMaxCost;  ///< See Value::weight().

/// The cost of one evaluation so far. Work is charged before it is done, so that the limit bounds
/// memory as well as time. Both methods throw LimitError.
class Meter {
 public:
  /// A unit is about one call or look-up.
  void charge(std::size_t units) { chargeTenths(units * 10); }

  /// A tenth is about one byte read or written.
  void chargeTenths(std::size_t tenths) {
    if (tenths > tenthsLeft_) throw LimitError("the cost of the evaluation exceeds its limit");
    tenthsLeft_ -= tenths;
  }

 private:
  std::size_t tenthsLeft_ = kMaxCost * 10;
};

}  // namespace gpuscale::cel
