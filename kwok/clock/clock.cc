#include "kwok/clock/clock.h"

#include <algorithm>

namespace gpuscale::kwok {

Clock::TimerId Clock::schedule(Time time, Turn turn, Task task) {
  const TimerId id{std::max(time, now()), turn, sequence_++};
  const auto entry = timers_.emplace(id, std::move(task)).first;
  if (entry == timers_.begin()) earliestTimerChanged();
  return id;
}

std::optional<Time> Clock::nextTimer() const {
  if (timers_.empty()) return std::nullopt;
  return timers_.begin()->first.time;
}

void Clock::runNextTimer() {
  timers_.extract(timers_.begin()).mapped()();
}

void Timer::runBy(Time time) {
  if (id_ && id_->time <= time) return;
  cancel();
  // The task is copied, as it may destroy this Timer.
  id_ = clock_->schedule(time, turn_, [this, task = task_] {
    id_.reset();
    task();
  });
}

void Timer::cancel() {
  if (id_) clock_->cancel(*id_);
  id_.reset();
}

}  // namespace gpuscale::kwok
