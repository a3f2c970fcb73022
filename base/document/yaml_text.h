#pragma once

#include <cstdint>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>

#include "base/document/builder.h"

/// What the YAML reader needs of the raw text, beside its parser. Private to this folder.
namespace gpuscale {

/// The length of the quoted scalar that `text` starts with. Empty if nothing closes it.
std::optional<std::size_t> quotedLength(std::string_view text);

/// yaml-cpp reads the escapes \N and \_ as one byte each. This makes them UTF-8.
std::string withEscapesMended(std::string scalar);

/// "; " and what people commonly do to break a line in this way, or "". `line` counts from 1.
std::string likelyCause(std::string_view text, int line);

/// Hands a text to yaml-cpp with no copy. That library reads on to the end of a `[` or `{` before
/// it reports any of it, so the depth is checked here too.
class YamlFeed final : public std::streambuf {
 public:
  YamlFeed(std::string_view text, const DocumentBuilder& builder)
      : rest_(text), builder_(&builder) {}

  void noteEvent(int line) {
    line_ = line;
    unclosed_ = 0;
  }

 private:
  int_type underflow() override;

  std::string_view rest_;
  const DocumentBuilder* builder_;
  std::string part_;
  int line_ = 1;
  std::int64_t unclosed_ = 0;  // Since the last event.
};

}  // namespace gpuscale
