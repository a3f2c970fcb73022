#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "base/time.h"

/// Fake nodes in a cluster, and the two seams through which all of gpuscale meets the outside.
namespace gpuscale::kwok {

using Task = std::function<void()>;

/// Orders timers that are due at the same moment, so that who acts first does not depend on who set
/// a timer first.
enum class Turn : std::uint8_t { kFirst, kSecond, kLast };

/// The first seam: the time, and the one event loop on which all state lives.
///
/// Tasks run one at a time, never inside the call that hands them over. In virtual time, every
/// posted task runs before the next timer, so a timer sees a cluster that is at rest.
class Clock {
 public:
  struct TimerId {
    Time time;
    Turn turn;
    std::uint64_t sequence;

    std::strong_ordering operator<=>(const TimerId&) const = default;
  };

  Clock();
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock();

  [[nodiscard]] virtual Time now() const = 0;

  /// Runs `task` soon, after those posted before it.
  virtual void post(Task task) = 0;

  /// Runs `task` at `time`, or as soon as it can if that has passed.
  TimerId schedule(Time time, Turn turn, Task task);
  void cancel(const TimerId& id);

 protected:
  [[nodiscard]] std::optional<Time> nextTimer() const;
  void runNextTimer();

  /// A timer was set that is due before all others.
  virtual void earliestTimerChanged() {}

 private:
  struct Timers;

  std::unique_ptr<Timers> timers_;
  std::uint64_t sequence_ = 0;
};

/// One task that can be set to run again and again. It is cancelled with this object.
class Timer {
 public:
  Timer(Clock& clock, Task task, Turn turn = Turn::kFirst)
      : clock_(&clock), task_(std::move(task)), turn_(turn) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  /// Sets it for `time`, unless it is set for earlier.
  void runBy(Time time);
  void cancel();
  [[nodiscard]] bool isSet() const { return id_.has_value(); }

 private:
  Clock* clock_;
  Task task_;
  Turn turn_;
  std::optional<Clock::TimerId> id_;
};

/// A member that lets an object be destroyed while callbacks to it are still on their way.
class Lifetime {
 public:
  Lifetime() = default;
  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;

  /// `callback`, made to do nothing once this object is gone.
  template <typename Callback>
  [[nodiscard]] auto guard(Callback callback) const {
    return
        [alive = std::weak_ptr(token_), callback = std::move(callback)](const auto&... arguments) {
          if (!alive.expired()) callback(arguments...);
        };
  }

 private:
  std::shared_ptr<const bool> token_ = std::make_shared<const bool>(true);
};

}  // namespace gpuscale::kwok
