#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscale {

std::string_view trim(std::string_view text);
std::string toLower(std::string_view text);

/// The trimmed, non-empty parts between separators.
std::vector<std::string> split(std::string_view text, char separator);

/// `text` with its control characters escaped, so that it stays on one line of a terminal.
std::string printable(std::string_view text);

/// `text` in double quotes, cut short if it is long: for showing a bad value in a message.
std::string quote(std::string_view text);

/// "1 node", "2 nodes".
std::string counted(std::int64_t count, std::string_view noun);

/// Decimal digits with an optional sign. A fraction of zeros ("8.0") is accepted.
std::optional<std::int64_t> parseInteger(std::string_view text);

/// A finite decimal number.
std::optional<double> parseNumber(std::string_view text);

/// true, yes or on, and their opposites, in any letter case.
std::optional<bool> parseBoolean(std::string_view text);

/// `number` with at most `decimals` digits after the point, and no trailing zeros.
std::string formatNumber(double number, int decimals);

/// Sixteen hexadecimal digits that tell texts apart, the same on every platform. Not cryptographic.
std::string digestOf(std::string_view text);

/// The one of `choices` that `given` may be a misspelling of.
std::optional<std::string_view> closestTo(std::string_view given,
                                          std::span<const std::string_view> choices);

/// `did you mean "x"?` if one of `choices` is close to `given`; otherwise a list of them all.
std::string suggest(std::string_view given, std::span<const std::string_view> choices);

}  // namespace gpuscale
