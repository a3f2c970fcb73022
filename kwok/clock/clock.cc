#include "kwok/clock/clock.h"

#include <algorithm>

#include <absl/container/btree_map.h>

namespace gpuscale::kwok {

/// The earliest is last, where most come and go, so that no others have to move.
struct Clock::Timers : absl::btree_map<TimerId, Task, std::greater<>> {};

Clock::Clock() : timers_(std::make_unique<Timers>()) {}
Clock::~Clock() = default;

Clock::TimerId Clock::schedule(Time time, Turn turn, Task task) {
  const TimerId id{std::max(time, now()), turn, sequence_++};
  const auto entry = timers_->emplace_hint(timers_->end(), id, std::move(task));
  if (std::next(entry) == timers_->end()) earliestTimerChanged();
  return id;
}

void Clock::cancel(const TimerId& id) {
  timers_->erase(id);
}

std::optional<Time> Clock::nextTimer() const {
  if (timers_->empty()) return std::nullopt;
  return timers_->rbegin()->first.time;
}

void Clock::runNextTimer() {
  const auto earliest = std::prev(timers_->end());
  const Task task = std::move(earliest->second);
  timers_->erase(earliest);
  task();
}

void Timer::runBy(Time time) {
  if (id_ && id_->time <= time) return;
  cancel();
  id_ = clock_->schedule(time, turn_, [this] {
    id_.reset();
    const Task task = task_;  // It may destroy this Timer.
    task();
  });
}

void Timer::cancel() {
  if (id_) clock_->cancel(*id_);
  id_.reset();
}

}  // namespace gpuscale::kwok
