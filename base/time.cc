#include "base/time.h"

#include <algorithm>
#include <array>

#include <absl/time/time.h>
#include <fmt/format.h>

#include "base/integers.h"
#include "base/text.h"

namespace gpuscale {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  std::chrono::nanoseconds length;
};

constexpr std::array<Unit, 8> kUnits = {{{"d", 24h},
                                         {"h", 1h},
                                         {"m", 1min},
                                         {"s", 1s},
                                         {"ms", 1ms},
                                         {"us", 1us},
                                         {"µs", 1us},
                                         {"ns", 1ns}}};

std::string_view takePrefix(std::string_view& text, std::size_t length) {
  const std::string_view prefix = text.substr(0, length);
  text.remove_prefix(prefix.size());
  return prefix;
}

/// Takes one number and its unit off the front of `text`, as nanoseconds.
std::optional<Int128> takeTerm(std::string_view& text) {
  constexpr std::string_view kDigits = "0123456789.";
  const std::string_view number = takePrefix(text, text.find_first_not_of(kDigits));
  const std::string_view name = trim(takePrefix(text, text.find_first_of(kDigits)));
  const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
  if (unit == kUnits.end() || number.empty() || number == "." || number.size() > 20 ||
      std::ranges::count(number, '.') > 1) {
    return std::nullopt;
  }
  Int128 digits = 0;
  Int128 scale = 1;
  bool inFraction = false;
  for (const char c : number) {
    if (c == '.') {
      inFraction = true;
      continue;
    }
    digits = (digits * 10) + (c - '0');
    if (inFraction) scale *= 10;
  }
  return digits * unit->length.count() / scale;
}

std::string format(const char* pattern, Time time) {
  return absl::FormatTime(pattern, absl::FromUnixMicros(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace

std::optional<Duration> parseDuration(std::string_view text) {
  text = trim(text);
  if (text == "0") return Duration::zero();
  if (text.empty()) return std::nullopt;
  Int128 nanoseconds = 0;
  while (!text.empty()) {
    const auto term = takeTerm(text);
    if (!term) return std::nullopt;
    nanoseconds += *term;
    if (nanoseconds / 1000 > kLongestDuration.count()) return std::nullopt;
  }
  return Duration(static_cast<std::int64_t>(nanoseconds / 1000));
}

std::string formatDuration(Duration duration) {
  std::string text;
  for (const Unit& unit : kUnits) {
    const auto length = std::chrono::duration_cast<Duration>(unit.length);
    if (length == Duration::zero() || duration < length) continue;
    text += fmt::format("{}{}", duration / length, unit.name);
    duration %= length;
  }
  return text.empty() ? "0s" : text;
}

std::optional<Time> parseTimestamp(std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, std::string(text), &time, nullptr)) return std::nullopt;
  const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  if (year < 0 || year > 9999) return std::nullopt;
  return Time(Duration(absl::ToUnixMicros(time)));
}

std::string formatTimestamp(Time time) {
  return format("%Y-%m-%dT%H:%M:%SZ", time);
}

std::string formatMicroTimestamp(Time time) {
  return format("%Y-%m-%dT%H:%M:%E6SZ", time);
}

}  // namespace gpuscale
