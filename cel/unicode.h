#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// CEL counts a string in code points, and this library stores it as UTF-8. Malformed UTF-8 is
// harmless: a stray continuation byte counts as part of the code point before it.
namespace gpuscale::cel {

std::size_t countCodePoints(std::string_view text);

/// The offset that lies `count` code points after `offset`, or the size of `text` if that is less.
std::size_t skipCodePoints(std::string_view text, std::size_t offset, std::size_t count = 1);

/// `codePoint` is at most 0x10ffff.
void appendCodePoint(std::string& text, char32_t codePoint);

/// `text` without what Unicode calls white space at either end.
std::string_view trimWhiteSpace(std::string_view text);

/// The letters that may follow a backslash in a string, and the characters that they stand for.
inline constexpr std::string_view kEscapeLetters = "abfnrtv\\\"";
inline constexpr std::string_view kEscapedCharacters = "\a\b\f\n\r\t\v\\\"";

/// `text` in double quotes, with those characters escaped.
std::string toStringLiteral(std::string_view text);

}  // namespace gpuscale::cel
