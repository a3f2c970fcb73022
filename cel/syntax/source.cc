#include "cel/syntax/source.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/error.h"
#include "cel/limits.h"
#include "cel/unicode.h"

namespace gpuscale::cel {

Source::Source(std::string_view text) : text_(text) {
  if (text.size() > kMaxSourceBytes) {
    throw CompileError(fmt::format("the expression has {} bytes; at most {} are allowed",
                                   text.size(), kMaxSourceBytes));
  }
}

std::string_view Source::excerpt(Range range) const {
  return std::string_view(text_).substr(range.begin, range.end - range.begin);
}

void Source::fail(std::size_t offset, std::string_view message) const {
  const std::string_view before = excerpt({0, offset});
  const auto line = std::ranges::count(before, '\n') + 1;
  const std::size_t lineStart = line == 1 ? 0 : before.rfind('\n') + 1;
  const std::size_t column = countCodePoints(before.substr(lineStart)) + 1;
  const bool isOneLine = line == 1 && trim(text_).find('\n') == std::string_view::npos;
  if (isOneLine) throw CompileError(fmt::format("column {}: {}", column, message));
  throw CompileError(fmt::format("line {}, column {}: {}", line, column, message));
}

void Source::refuse(std::size_t offset, std::string_view feature) const {
  fail(offset, fmt::format("{} is valid in Kubernetes but not supported here", feature));
}

}  // namespace gpuscale::cel
