#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuscale::cel {

/// A version as semver.org 2.0.0 defines it: "1.2.3-rc.1+build.5".
struct Semver {
  /// What parse() accepts, for messages.
  static constexpr std::string_view kForm = "a semantic version such as 1.2.3 or 1.2.3-rc.1";

  std::uint64_t major = 0;
  std::uint64_t minor = 0;
  std::uint64_t patch = 0;
  std::string preRelease;  ///< What follows the "-".
  std::string build;       ///< What follows the "+". Comparisons ignore it.

  static std::optional<Semver> parse(std::string_view text);

  /// Also takes a leading "v", leading zeros, and a missing minor or patch: "v1.02" is 1.2.0.
  static std::optional<Semver> parseLoosely(std::string_view text);

  [[nodiscard]] std::string toString() const;

  std::weak_ordering operator<=>(const Semver& other) const;
  bool operator==(const Semver& other) const { return std::is_eq(*this <=> other); }
};

}  // namespace gpuscale::cel
