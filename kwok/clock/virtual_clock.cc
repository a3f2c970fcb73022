#include "kwok/clock/virtual_clock.h"

namespace gpuscale::kwok {

bool VirtualClock::step(Time limit) {
  if (!posted_.empty()) {
    const Task task = std::move(posted_.front());
    posted_.pop_front();
    task();
    return true;
  }
  const std::optional<Time> due = nextTimer();
  if (!due || *due > limit) return false;
  now_ = *due;
  runNextTimer();
  return true;
}

void VirtualClock::runFor(Duration duration) {
  const Time end = now_ + duration;
  while (step(end)) {
  }
  now_ = end;
}

}  // namespace gpuscale::kwok
