#pragma once

#include <cstdint>

#include "base/integers.h"

namespace gpuscale::kube {

/// A number of pods, as `2` or as `25%` of some total.
struct CountOrPercent {
  std::int64_t number = 0;
  bool isPercent = false;

  [[nodiscard]] std::int64_t roundedUp(std::int64_t total) const {
    return isPercent ? divideUp<std::int64_t>(number * total, 100) : number;
  }

  [[nodiscard]] std::int64_t roundedDown(std::int64_t total) const {
    return isPercent ? number * total / 100 : number;
  }
};

}  // namespace gpuscale::kube
