#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace gpuscale {

/// Microseconds are the finest unit that Kubernetes stores.
using Duration = std::chrono::microseconds;

/// A moment, real or virtual. Only a kwok::Clock says which one is now.
using Time = std::chrono::sys_time<Duration>;

/// The longest duration that any input may give: Go's own limit, about 292 years.
inline constexpr Duration kLongestDuration =
    std::chrono::duration_cast<Duration>(std::chrono::nanoseconds::max());

/// What parseDuration accepts, for messages.
inline constexpr std::string_view kDurationForm = "a duration such as 90s, 10m or 1h30m";

/// Reads Go's syntax without negative values, and with `d` for 24 hours.
std::optional<Duration> parseDuration(std::string_view text);

/// The shortest form that parseDuration reads back: "0s", "1m30s", "2d3h".
std::string formatDuration(Duration duration);

/// Reads RFC 3339.
std::optional<Time> parseTimestamp(std::string_view text);

/// RFC 3339 in UTC, in whole seconds or with six decimals.
std::string formatTimestamp(Time time);
std::string formatMicroTimestamp(Time time);

inline double toSeconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

inline double toHours(Duration duration) {
  return toSeconds(duration) / 3600;
}

}  // namespace gpuscale
