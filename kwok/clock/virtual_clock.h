#pragma once

#include <deque>

#include "kwok/clock/clock.h"

namespace gpuscale::kwok {

/// Time that jumps from one timer to the next, so that waiting costs nothing.
class VirtualClock final : public Clock {
 public:
  static constexpr Time kStart = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);

  explicit VirtualClock(Time start = kStart) : now_(start) {}

  [[nodiscard]] Time now() const override { return now_; }
  void post(Task task) override { posted_.push_back(std::move(task)); }

  /// Runs one task that is due by `limit`. False if there is none.
  bool step(Time limit = Time::max());

  /// Runs everything that is due within `duration`, and moves the time on by that much.
  void runFor(Duration duration);

 private:
  Time now_;
  std::deque<Task> posted_;
};

}  // namespace gpuscale::kwok
