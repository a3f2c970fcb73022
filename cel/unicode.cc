#include "cel/unicode.h"

#include <algorithm>
#include <array>

namespace gpuscale::cel {
namespace {

constexpr std::array<std::string_view, 25> kWhiteSpace = {
    " ",      "\t",     "\n",     "\v",     "\f",     "\r",     "\u0085", "\u00a0", "\u1680",
    "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
    "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};

bool startsCodePoint(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
}

}  // namespace

std::size_t countCodePoints(std::string_view text) {
  return std::ranges::count_if(text, startsCodePoint);
}

std::size_t skipCodePoints(std::string_view text, std::size_t offset, std::size_t count) {
  for (; count > 0 && offset < text.size(); --count) {
    ++offset;
    while (offset < text.size() && !startsCodePoint(text[offset])) ++offset;
  }
  return offset;
}

void appendCodePoint(std::string& text, char32_t codePoint) {
  constexpr std::array<char32_t, 3> kFirstOfLength = {0x80, 0x800, 0x10000};
  constexpr std::array<char32_t, 4> kLeadBits = {0x00, 0xc0, 0xe0, 0xf0};
  std::size_t rest = std::ranges::upper_bound(kFirstOfLength, codePoint) - kFirstOfLength.begin();
  text += static_cast<char>(kLeadBits.at(rest) | (codePoint >> (6 * rest)));
  while (rest-- > 0) text += static_cast<char>(0x80U | ((codePoint >> (6 * rest)) & 0x3fU));
}

std::string_view trimWhiteSpace(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kWhiteSpace) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string toStringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (const std::size_t at = kEscapedCharacters.find(c); at != std::string_view::npos) {
      literal += {'\\', kEscapeLetters[at]};
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

}  // namespace gpuscale::cel
