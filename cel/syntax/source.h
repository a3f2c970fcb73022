#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpuscale::cel {

/// The bytes of an expression from `begin` up to `end`.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The text of an expression, which turns offsets into the positions that messages give.
class Source {
 public:
  /// Throws CompileError if `text` is too long.
  explicit Source(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view excerpt(Range range) const;

  /// Throws CompileError.
  [[noreturn]] void fail(std::size_t offset, std::string_view message) const;

  /// Throws the CompileError for a `feature` that Kubernetes has and this library lacks.
  [[noreturn]] void refuse(std::size_t offset, std::string_view feature) const;

 private:
  std::string text_;
};

}  // namespace gpuscale::cel
