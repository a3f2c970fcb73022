#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/integers.h"
#include "base/time.h"

namespace gpuscale::simulator {

/// A count that changes over time, and the area under it.
class Level {
 public:
  void change(std::int64_t by, Time now) {
    area_ += Int128{value_} * (now - std::exchange(since_, now)).count();
    value_ += by;
    peak_ = std::max(peak_, value_);
  }

  [[nodiscard]] std::int64_t value() const { return value_; }
  [[nodiscard]] std::int64_t peak() const { return peak_; }
  [[nodiscard]] double hoursUntil(Time end) const {
    const Int128 area = area_ + (Int128{value_} * (end - since_).count());
    return static_cast<double>(area) / static_cast<double>(Duration(std::chrono::hours(1)).count());
  }

 private:
  std::int64_t value_ = 0;
  std::int64_t peak_ = 0;
  Time since_;
  Int128 area_ = 0;
};

}  // namespace gpuscale::simulator
