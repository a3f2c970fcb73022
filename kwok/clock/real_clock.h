#pragma once

#include <memory>

#include "kwok/clock/clock.h"

namespace gpuscale::kwok {

/// The system's time, and an event loop that waits for it. The only code that reads that time.
class RealClock final : public Clock {
 public:
  RealClock();
  ~RealClock() override;

  /// Any thread may call these three.
  [[nodiscard]] Time now() const override;
  void post(Task task) override;
  void stop();

  /// Runs tasks on this thread until stop(). An exception from a task passes through.
  void run();

  /// Runs `task` on the first SIGINT or SIGTERM. A second one ends the process.
  void onTerminationSignal(Task task);

 private:
  struct Loop;

  void earliestTimerChanged() override;

  std::unique_ptr<Loop> loop_;
};

}  // namespace gpuscale::kwok
