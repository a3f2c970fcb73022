#include "cel/syntax/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/unicode.h"

namespace gpuscale::cel {
namespace {

using Category = Token::Category;

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
constexpr std::string_view kQuotes = "\"'";
constexpr std::string_view kShortSymbols = "()[]{}.,?:!<>+-*/%";
constexpr std::array<std::string_view, 6> kLongSymbols = {"==", "!=", "<=", ">=", "&&", "||"};

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), text_(source.text()) {}

  Token next() {
    skipBlanks();
    start_ = at_;
    if (at_ == text_.size()) return token(Category::kEnd);
    if (sees(kDigits) || (sees(".") && sees(kDigits, 1))) return number();
    if (sees(kQuotes)) return string(/*isRaw=*/false);
    if (sees(kNameCharacters)) return word();
    return symbol();
  }

 private:
  /// Whether the character that lies `ahead` is one of `characters`.
  [[nodiscard]] bool sees(std::string_view characters, std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() &&
           characters.find(text_[at_ + ahead]) != std::string_view::npos;
  }

  bool accept(std::string_view expected) {
    if (!text_.substr(at_).starts_with(expected)) return false;
    at_ += expected.size();
    return true;
  }

  void skipAll(std::string_view characters) {
    while (sees(characters)) ++at_;
  }

  void skipBlanks() {
    constexpr std::string_view kBlanks = " \t\r\n\f";
    for (skipAll(kBlanks); accept("//"); skipAll(kBlanks)) {
      at_ = std::min(text_.find('\n', at_), text_.size());
    }
  }

  [[nodiscard]] std::string_view taken() const { return source_.excerpt({start_, at_}); }

  [[nodiscard]] Token token(Category category, Value value = {}) const {
    return {category, {start_, at_}, taken(), std::move(value)};
  }

  Token symbol() {
    for (const std::string_view symbol : kLongSymbols) {
      if (accept(symbol)) return token(Category::kSymbol);
    }
    if (sees("=&|")) {
      source_.fail(at_, fmt::format(R"(unexpected "{0}"; did you mean "{0}{0}"?)", text_[at_]));
    }
    const bool isKnown = sees(kShortSymbols);
    at_ = skipCodePoints(text_, at_);
    if (!isKnown) source_.fail(start_, "unexpected character " + quote(taken()));
    return token(Category::kSymbol);
  }

  Token word() {
    skipAll(kNameCharacters);
    const std::string_view word = taken();
    if (sees(kQuotes)) {
      const std::string prefix = toLower(word);
      if (prefix == "r") return string(/*isRaw=*/true);
      if (prefix == "b" || prefix == "br") source_.refuse(start_, "a bytes literal");
    }
    if (word == "true" || word == "false") return token(Category::kLiteral, Value(word == "true"));
    if (word == "null") return token(Category::kLiteral);
    return token(word == "in" ? Category::kSymbol : Category::kName);
  }

  Token number() {
    if (sees("0") && sees("x", 1) && sees(kHexDigits, 2)) {
      at_ += 2;
      skipAll(kHexDigits);
      return integer(taken().substr(2), 16);
    }
    skipAll(kDigits);
    const std::size_t wholeEnd = at_;
    if (sees(".") && sees(kDigits, 1)) {
      ++at_;
      skipAll(kDigits);
    }
    if (const std::size_t ahead = sees("+-", 1) ? 2 : 1; sees("eE") && sees(kDigits, ahead)) {
      at_ += ahead;
      skipAll(kDigits);
    }
    if (at_ == wholeEnd) return integer(taken(), 10);
    const std::optional<double> real = parseNumber(taken());
    if (!real) source_.fail(start_, "the number is out of the range of a double");
    return token(Category::kLiteral, Value(*real));
  }

  Token integer(std::string_view digits, int base) {
    std::uint64_t magnitude = 0;
    if (std::from_chars(digits.begin(), digits.end(), magnitude, base).ec != std::errc()) {
      source_.fail(start_, "the number does not fit in 64 bits");
    }
    const bool isUnsigned = accept("u") || accept("U");
    return token(isUnsigned ? Category::kLiteral : Category::kInteger, Value(magnitude));
  }

  Token string(bool isRaw) {
    std::string delimiter(3, text_[at_]);
    const bool isLong = accept(delimiter);
    if (!isLong) delimiter = text_[at_++];
    std::string content;
    while (!accept(delimiter)) {
      if (at_ == text_.size() || (!isLong && sees("\r\n"))) {
        source_.fail(start_, "the string does not end; expected a closing " + delimiter);
      }
      if (accept("\r\n") || accept("\r")) {
        content += '\n';
      } else if (!isRaw && sees("\\")) {
        appendCodePoint(content, escape());
      } else {
        content += text_[at_++];
      }
    }
    return token(Category::kLiteral, Value(std::move(content)));
  }

  char32_t escape() {
    const std::size_t backslash = at_++;
    if (sees(kEscapeLetters)) return kEscapedCharacters.at(kEscapeLetters.find(text_[at_++]));
    if (sees("'`?")) return static_cast<unsigned char>(text_[at_++]);
    if (sees("0123")) return codePoint(backslash, 3, 8);
    if (accept("x") || accept("X")) return codePoint(backslash, 2, 16);
    if (accept("u")) return codePoint(backslash, 4, 16);
    if (accept("U")) return codePoint(backslash, 8, 16);
    source_.fail(backslash, R"(unknown escape; for a backslash, write \\ or a raw string r"...")");
  }

  char32_t codePoint(std::size_t backslash, std::size_t length, int base) {
    const std::string_view digits = text_.substr(at_, length);
    std::uint32_t code = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), code, base).ptr;
    if (digits.size() != length || end != digits.end()) {
      source_.fail(backslash, fmt::format("expected {} {} digits in the escape", length,
                                          base == 8 ? "octal" : "hexadecimal"));
    }
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
      source_.fail(backslash, "the escape is not a Unicode character");
    }
    at_ += length;
    return code;
  }

  const Source& source_;
  std::string_view text_;
  std::size_t start_ = 0;  ///< Of the token being read.
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const Source& source) {
  Lexer lexer(source);
  std::vector<Token> tokens = {lexer.next()};
  while (tokens.back().category != Category::kEnd) tokens.push_back(lexer.next());
  return tokens;
}

}  // namespace gpuscale::cel
