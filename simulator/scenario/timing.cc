#include "simulator/scenario/timing.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "base/integers.h"

namespace gpuscale::simulator {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMaxTimes = 10'000'000;
constexpr double kFullTurn = 2 * std::numbers::pi;

/// The rounding also keeps the last bits of a platform's logarithm out of a result.
Duration fromSeconds(double seconds) {
  return std::chrono::milliseconds(
      std::llround(std::min(seconds, toSeconds(kLongestDuration) - 1) * 1000));
}

/// With a mean of 1.
double drawExponential(Random& random) {
  return -std::log1p(-random.fraction());
}

/// With a mean of 0 and a deviation of 1, by Box and Muller.
double drawNormal(Random& random) {
  const double radius = std::sqrt(2 * drawExponential(random));
  return radius * std::cos(kFullTurn * random.fraction());
}

Duration aboveZero(const Field& field) {
  if (field.duration() == Duration::zero()) field.failExpecting("a duration above zero");
  return field.duration();
}

Duration notBelow(const Field& field, const Field& lower, std::string_view lowerName) {
  if (field.duration() < lower.duration())
    field.failExpecting(fmt::format("a duration that is not below {}", lowerName));
  return field.duration();
}

void decodeArrivals(const Field& step, std::optional<Duration> duration, Timing& timing) {
  const Field field = step["arrivals"];
  field.allowOnly({"perHour", "for", "burst", "daily"});
  if (step["every"]) step["every"].fail("expected this or arrivals, not both");
  Arrivals& arrivals = timing.arrivals.emplace();
  arrivals.perHour = field["perHour"].number(1e-6, 1e9);
  arrivals.burst = field["burst"].integerOr(1, 1, kMaxTimes);
  if (const Field daily = field["daily"]) {
    daily.allowOnly({"swing", "peakAt"});
    arrivals.swing = daily["swing"].number(0, 1);
    arrivals.peakAt = daily["peakAt"].durationOr(12h);
  }
  if (!step["times"] && !duration)
    static_cast<void>(
        field["for"].required("a duration, as the scenario has none and the step no times"));
  const Duration left = std::max(duration.value_or(kLongestDuration) - timing.at, Duration());
  arrivals.span = std::min(field["for"].durationOr(left), left);
  timing.times = step["times"].integerOr(2 * kMaxTimes, 1, kMaxTimes);
  const double likely =
      arrivals.perHour * toHours(arrivals.span) * static_cast<double>(arrivals.burst);
  if (!step["times"] && likely > kMaxTimes)
    field.fail(fmt::format("expected at most {} runs, got about {:.0f}", kMaxTimes, likely));
}

void decodeRepeats(const Field& step, std::optional<Duration> duration, Timing& timing) {
  timing.every = aboveZero(step["every"]);
  if (step["times"] || !duration) {
    timing.times =
        step["times"].required("a count, as the scenario has no duration").integer(1, kMaxTimes);
  } else {
    // As often as it starts before the end.
    timing.times =
        divideUp(std::max(*duration - timing.at, Duration(1)).count(), timing.every.count());
  }
  if (timing.times > kMaxTimes || timing.times - 1 > (kLongestDuration - timing.at) / timing.every)
    step["every"].fail(fmt::format("expected at most {} repeats, within 292 years", kMaxTimes));
}

}  // namespace

RunTime RunTime::decode(const Field& field) {
  if (!field.isMap()) return {Law::kFixed, field.duration()};
  field.allowOnly({"min", "max", "mean", "median", "p95"});
  if (field["mean"]) {
    field.allowOnly({"mean"});
    return {Law::kExponential, field["mean"].duration()};
  }
  if (field["median"] || field["p95"]) {
    field.allowOnly({"median", "p95"});
    return {Law::kLogNormal, aboveZero(field["median"]),
            notBelow(field["p95"], field["median"], "median")};
  }
  return {Law::kUniform, field["min"].duration(), notBelow(field["max"], field["min"], "min")};
}

Duration RunTime::draw(Random& random) const {
  constexpr double kNormalP95 = 1.6448536269514722;
  const double first = toSeconds(first_);
  const double second = toSeconds(second_);
  switch (law_) {
    case Law::kUniform:
      return fromSeconds(first + ((second - first) * random.fraction()));
    case Law::kExponential:
      return fromSeconds(first * drawExponential(random));
    case Law::kLogNormal:
      return fromSeconds(first * std::pow(second / first, drawNormal(random) / kNormalP95));
    case Law::kFixed:
      break;
  }
  return first_;
}

Timing Timing::decode(const Field& step, std::optional<Duration> duration) {
  Timing timing{step["at"].durationOr({})};
  if (duration && timing.at > *duration)
    step["at"].warn("this step comes after the scenario's end");
  if (step["arrivals"]) {
    decodeArrivals(step, duration, timing);
  } else if (step["every"] || step["times"].integerOr(1, 1, kMaxTimes) > 1) {
    decodeRepeats(step, duration, timing);
  }
  return timing;
}

Duration Timing::likelyEnd() const {
  if (!arrivals) return at + ((times - 1) * every);
  const double hours = static_cast<double>(divideUp(times, arrivals->burst)) / arrivals->perHour;
  return at + std::min(arrivals->span, fromSeconds(hours * 3600));
}

std::optional<Duration> Timetable::next() {
  if (turn_ >= timing_->times) return std::nullopt;
  const std::int64_t turn = turn_++;
  if (!timing_->arrivals) return timing_->at + (turn * timing_->every);
  if (turn % timing_->arrivals->burst == 0 && !drawArrival(*timing_->arrivals)) {
    turn_ = timing_->times;
    return std::nullopt;
  }
  return timing_->at + fromSeconds(hours_ * 3600);
}

/// Draws at the peak's rate, and thins that out to the rate of the moment.
bool Timetable::drawArrival(const Arrivals& arrivals) {
  const double peak = 1 + arrivals.swing;
  while (true) {
    hours_ += drawExponential(random_) / (arrivals.perHour * peak);
    if (hours_ >= toHours(arrivals.span)) return false;
    const double days = (toHours(timing_->at - arrivals.peakAt) + hours_) / 24;
    if (random_.chance((1 + (arrivals.swing * std::cos(kFullTurn * days))) / peak)) return true;
  }
}

}  // namespace gpuscale::simulator
