#include "cel/semver.h"

#include <algorithm>
#include <charconv>
#include <tuple>
#include <vector>

#include <fmt/format.h>

namespace gpuscale::cel {
namespace {

/// The parts between dots, empty ones included.
std::vector<std::string_view> identifiers(std::string_view text) {
  std::vector<std::string_view> parts;
  for (auto dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    parts.push_back(text.substr(0, dot));
    text.remove_prefix(dot + 1);
  }
  parts.push_back(text);
  return parts;
}

bool isNumeric(std::string_view part) {
  return !part.empty() && part.find_first_not_of("0123456789") == std::string_view::npos;
}

bool hasLeadingZero(std::string_view part) {
  return isNumeric(part) && part.size() > 1 && part.front() == '0';
}

bool isBuildPart(std::string_view part) {
  return !part.empty() && std::ranges::all_of(part, [](char c) {
    return c == '-' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
}

bool isPreReleasePart(std::string_view part) {
  return isBuildPart(part) && !hasLeadingZero(part);
}

bool readNumber(std::string_view part, std::uint64_t& number) {
  return isNumeric(part) && !hasLeadingZero(part) &&
         std::from_chars(part.begin(), part.end(), number).ec == std::errc();
}

/// Moves what follows `mark`, if it is there, from `text` to `suffix`. False if that is malformed.
bool takeSuffix(std::string_view& text, char mark, bool (*isPart)(std::string_view),
                std::string& suffix) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return true;
  suffix = text.substr(at + 1);
  text = text.substr(0, at);
  return std::ranges::all_of(identifiers(suffix), isPart);
}

/// Numbers come before words. Having no leading zeros, they are ordered by length first.
std::weak_ordering compareParts(std::string_view a, std::string_view b) {
  const auto rank = [](std::string_view part) {
    return isNumeric(part) ? part.size() : std::string_view::npos;
  };
  return rank(a) != rank(b) ? rank(a) <=> rank(b) : a <=> b;
}

}  // namespace

std::optional<Semver> Semver::parse(std::string_view text) {
  Semver version;
  if (!takeSuffix(text, '+', isBuildPart, version.build) ||
      !takeSuffix(text, '-', isPreReleasePart, version.preRelease)) {
    return std::nullopt;
  }
  const auto numbers = identifiers(text);
  if (numbers.size() != 3 || !readNumber(numbers[0], version.major) ||
      !readNumber(numbers[1], version.minor) || !readNumber(numbers[2], version.patch)) {
    return std::nullopt;
  }
  return version;
}

std::optional<Semver> Semver::parseLoosely(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::size_t end = std::min(text.find_first_of("+-"), text.size());
  auto numbers = identifiers(text.substr(0, end));
  for (std::string_view& number : numbers) {
    while (number.size() > 1 && number.front() == '0') number.remove_prefix(1);
  }
  if (end == text.size() && numbers.size() < 3) numbers.resize(3, "0");
  return parse(fmt::format("{}{}", fmt::join(numbers, "."), text.substr(end)));
}

std::string Semver::toString() const {
  return fmt::format("{}.{}.{}{}{}{}{}", major, minor, patch, preRelease.empty() ? "" : "-",
                     preRelease, build.empty() ? "" : "+", build);
}

std::weak_ordering Semver::operator<=>(const Semver& other) const {
  // A release comes after its pre-releases.
  const auto core = [](const Semver& v) {
    return std::tuple(v.major, v.minor, v.patch, v.preRelease.empty());
  };
  if (core(*this) != core(other)) return core(*this) <=> core(other);
  const auto ours = identifiers(preRelease);
  const auto theirs = identifiers(other.preRelease);
  return std::lexicographical_compare_three_way(ours.begin(), ours.end(), theirs.begin(),
                                                theirs.end(), compareParts);
}

}  // namespace gpuscale::cel
