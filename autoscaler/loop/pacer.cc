#include "autoscaler/loop/pacer.h"

#include <algorithm>

#include "base/integers.h"

namespace gpuscale::autoscaler {

Pacer::Pacer(kwok::Clock& clock, Duration interval, kwok::Task run)
    : clock_(&clock),
      interval_(interval),
      timer_(
          clock,
          [this, run = std::move(run)] {
            lastRun_ = clock_->now();
            run();
          },
          kwok::Turn::kLast) {}

void Pacer::start() {
  lastRun_ = clock_->now();
  runAtNextTick();
}

void Pacer::runFrom(Time time) {
  if (!lastRun_) return;
  const Duration wait = std::max(std::max(time, clock_->now()) - *lastRun_, Duration(1));
  timer_.runBy(*lastRun_ + divideUp(wait.count(), interval_.count()) * interval_);
}

void Pacer::runAt(Time time) {
  if (lastRun_) timer_.runBy(time);
}

}  // namespace gpuscale::autoscaler
