#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "base/random.h"

namespace gpuscale {
namespace {

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

template <typename T>
std::optional<T> parseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string toLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const auto part = trim(text.substr(0, end)); !part.empty()) parts.emplace_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += c;
    }
  }
  return shown;
}

std::string quote(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 80);
  // Never cut inside a UTF-8 sequence.
  while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80U) {
    ++length;
  }
  return fmt::format("\"{}{}\"", printable(text.substr(0, length)),
                     length < text.size() ? "..." : "");
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  text = trim(text);
  // Three zeros may be a thousands group, as in the German "12.000", and are not accepted.
  if (text.ends_with(".0") || text.ends_with(".00")) text = text.substr(0, text.rfind('.'));
  return parseWhole<std::int64_t>(text);
}

std::optional<double> parseNumber(std::string_view text) {
  const auto number = parseWhole<double>(trim(text));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<bool> parseBoolean(std::string_view text) {
  const std::string word = toLower(trim(text));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::string formatNumber(double number, int decimals) {
  std::string text = fmt::format("{:.{}f}", number, decimals);
  if (decimals > 0) {
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  return text == "-0" ? "0" : text;
}

std::string digestOf(std::string_view text) {
  return fmt::format("{:016x}", Random(0, text).next());
}

std::optional<std::string_view> closestTo(std::string_view given,
                                          std::span<const std::string_view> choices) {
  const std::string wanted = toLower(given.substr(0, 100));
  std::optional<std::string_view> closest;
  std::size_t distanceToBeat = 2 + (wanted.size() / 4);
  for (const std::string_view choice : choices) {
    if (const auto distance = editDistance(wanted, toLower(choice)); distance < distanceToBeat) {
      closest = choice;
      distanceToBeat = distance;
    }
  }
  return closest;
}

std::string suggest(std::string_view given, std::span<const std::string_view> choices) {
  if (const auto closest = closestTo(given, choices))
    return fmt::format("did you mean \"{}\"?", *closest);
  return fmt::format("expected one of: {}", fmt::join(choices, ", "));
}

}  // namespace gpuscale
