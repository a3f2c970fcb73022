#include "kwok/clock/real_clock.h"

#include <csignal>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/system_timer.hpp>

namespace gpuscale::kwok {

namespace asio = boost::asio;

struct RealClock::Loop {
  asio::io_context context;
  asio::system_timer timer{context};
  asio::signal_set signals{context};
};

RealClock::RealClock() : loop_(std::make_unique<Loop>()) {}

RealClock::~RealClock() = default;

Time RealClock::now() const {
  return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

void RealClock::post(Task task) {
  asio::post(loop_->context, std::move(task));
}

void RealClock::stop() {
  loop_->context.stop();
}

void RealClock::run() {
  const auto keepRunning = asio::make_work_guard(loop_->context);
  earliestTimerChanged();  // A timer that has thrown has not set the wait for the next.
  loop_->context.run();
  loop_->context.restart();
}

void RealClock::onTerminationSignal(Task task) {
  loop_->signals.add(SIGINT);
  loop_->signals.add(SIGTERM);
  loop_->signals.async_wait(
      [this, task = std::move(task)](const boost::system::error_code& error, int /*signal*/) {
        if (error) return;
        loop_->signals.clear();
        task();
      });
}

void RealClock::earliestTimerChanged() {
  const std::optional<Time> due = nextTimer();
  if (!due) return;
  // Asio counts nanoseconds, which do not reach as far as a timer may.
  loop_->timer.expires_at(std::min<Time>(*due, now() + std::chrono::hours(1)));
  loop_->timer.async_wait([this](const boost::system::error_code& error) {
    if (error) return;
    const Time woken = now();
    while (nextTimer().value_or(Time::max()) <= woken) runNextTimer();
    earliestTimerChanged();
  });
}

}  // namespace gpuscale::kwok
