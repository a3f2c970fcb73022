#include "base/document/yaml_text.h"

#include <algorithm>
#include <bit>

namespace gpuscale {
namespace {

std::string_view lineAt(std::string_view text, int line) {
  for (; line > 1 && !text.empty(); --line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return text.substr(0, text.find('\n'));
}

}  // namespace

std::optional<std::size_t> quotedLength(std::string_view text) {
  const char mark = text.front();
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool escapes = mark == '"' ? text[i] == '\\' : text.substr(i).starts_with("''");
    if (escapes) {
      ++i;
    } else if (text[i] == mark) {
      return i + 1;
    }
  }
  return std::nullopt;
}

std::string withEscapesMended(std::string scalar) {
  for (std::size_t i = 0; i < scalar.size();) {
    // The leading ones of a character's first byte count its bytes. No character has just one.
    const int ones = std::countl_one(static_cast<unsigned char>(scalar[i]));
    if (ones == 1) scalar.insert(i++, 1, '\xc2');
    i += std::max(ones, 1);
  }
  return scalar;
}

std::string likelyCause(std::string_view text, int line) {
  constexpr auto kNowhere = std::string_view::npos;
  const std::string_view broken = lineAt(text, line);
  if (broken.starts_with("```")) return "; remove the Markdown fence";
  if (broken.find("{{") != kNowhere) return std::string(kTemplateHint);
  if (text.starts_with("<<<<<<< ") || text.find("\n<<<<<<< ") != kNowhere)
    return "; the file has the marks of a merge conflict";
  if (broken.find('\t') != kNowhere) return "; indent with spaces, not tabs";
  if (text.find("\u00a0") != kNowhere) return "; the file has no-break spaces (U+00A0)";
  return "";
}

YamlFeed::int_type YamlFeed::underflow() {
  constexpr std::size_t kPartBytes = std::size_t{16} << 10U;
  // Far above the limit, as brackets in a long string are counted too.
  constexpr std::int64_t kMostUnclosed = 100'000;
  if (unclosed_ > kMostUnclosed) builder_->failTooDeep(line_);
  if (rest_.empty()) return traits_type::eof();
  part_ = rest_.substr(0, kPartBytes);
  rest_.remove_prefix(part_.size());
  for (const char c : part_) {
    if (c == '[' || c == '{') ++unclosed_;
    if (c == ']' || c == '}') --unclosed_;
  }
  setg(part_.data(), part_.data(), std::to_address(part_.end()));
  return traits_type::to_int_type(part_.front());
}

}  // namespace gpuscale
