#pragma once

#include <cstdint>
#include <optional>

#include "base/document/field.h"
#include "base/random.h"

namespace gpuscale::simulator {

/// How long a run lasts: always the same, or by chance.
class RunTime {
 public:
  /// A duration, `{min, max}`, `{mean}` or `{median, p95}`. Throws InputError.
  static RunTime decode(const Field& field);

  /// In whole milliseconds, if by chance.
  Duration draw(Random& random) const;

 private:
  enum class Law : std::uint8_t { kFixed, kUniform, kExponential, kLogNormal };

  RunTime(Law law, Duration first, Duration second = {})
      : law_(law), first_(first), second_(second) {}

  Law law_;
  Duration first_;  // The two parameters, in the order in which decode() names them.
  Duration second_;
};

/// A Poisson process.
struct Arrivals {
  double perHour = 0;  ///< On average.
  Duration span{};
  std::int64_t burst = 1;  ///< How many turns each arrival brings.
  double swing = 0;   ///< By this share the rate rises above its mean, and falls below, each day.
  Duration peakAt{};  ///< Counted from time zero.
};

/// When a step is played.
struct Timing {
  Duration at{};
  Duration every{};
  std::int64_t times = 1;  ///< With `arrivals`, at most.
  std::optional<Arrivals> arrivals;

  /// `duration` is the scenario's. Throws InputError.
  static Timing decode(const Field& step, std::optional<Duration> duration);

  /// When its last turn is, or is likely to be.
  [[nodiscard]] Duration likelyEnd() const;
};

/// The moments of one step, one after another.
class Timetable {
 public:
  /// `timing` must outlive it.
  Timetable(const Timing& timing, Random random) : timing_(&timing), random_(random) {}

  /// Counted from time zero. Empty after the last.
  std::optional<Duration> next();

 private:
  bool drawArrival(const Arrivals& arrivals);

  const Timing* timing_;
  Random random_;
  std::int64_t turn_ = 0;
  double hours_ = 0;  // From `at` to the last arrival.
};

}  // namespace gpuscale::simulator
