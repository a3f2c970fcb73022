#pragma once

#include <algorithm>
#include <cstdint>

namespace gpuscale::estimator::best {

/// How much more searching may be done. A step is about one look at one shape. No clock is read, so
/// a plan is the same on every machine.
class Effort {
 public:
  explicit Effort(std::int64_t steps) : left_(steps) {}

  /// Some of what is left. What it spends is spent here too.
  [[nodiscard]] Effort upTo(std::int64_t steps) {
    Effort part(std::min(steps, left()));
    part.whole_ = this;
    return part;
  }
  [[nodiscard]] Effort part(double share) {
    return upTo(static_cast<std::int64_t>(static_cast<double>(left()) * share));
  }

  void spend(std::int64_t steps) {
    for (Effort* effort = this; effort != nullptr; effort = effort->whole_) effort->left_ -= steps;
  }

  [[nodiscard]] std::int64_t left() const { return std::max<std::int64_t>(left_, 0); }
  [[nodiscard]] bool isSpent() const { return left_ <= 0; }

 private:
  std::int64_t left_;
  Effort* whole_ = nullptr;
};

}  // namespace gpuscale::estimator::best
