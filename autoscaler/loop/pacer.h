#pragma once

#include "kwok/clock/clock.h"

namespace gpuscale::autoscaler {

/// Says when the loop runs. cluster-autoscaler runs a scan interval after its last run; of those
/// ticks, this keeps only the ones that someone has asked for, so that idle time costs nothing.
class Pacer {
 public:
  Pacer(kwok::Clock& clock, Duration interval, kwok::Task run);

  /// Starts the ticks, and asks for the first. Requests before this count for nothing.
  void start();

  void runAtNextTick() { runFrom(Time::min()); }

  /// Asks for the first tick that is not before `time`.
  void runFrom(Time time);

  /// Asks for a run between ticks. The ticks then count from there.
  void runAt(Time time);
  void runAtOnce() { runAt(clock_->now()); }

 private:
  kwok::Clock* clock_;
  Duration interval_;
  std::optional<Time> lastRun_;
  kwok::Timer timer_;
};

}  // namespace gpuscale::autoscaler
