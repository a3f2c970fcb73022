#include <algorithm>
#include <limits>

#include <boost/json/basic_parser_impl.hpp>

#include "base/document/builder.h"
#include "base/text.h"

namespace gpuscale {
namespace {

namespace json = boost::json;

// Boost.JSON dictates these names and signatures.
// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter)
class JsonEvents {
 public:
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;
  using Error = json::error_code;
  using Text = json::string_view;

  JsonEvents(DocumentBuilder& builder, const int& line) : builder_(&builder), line_(&line) {}

  [[nodiscard]] bool isInComment() const { return isInComment_; }

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  bool on_comment_part(Text, Error&) { return noteComment(true); }
  bool on_comment(Text, Error&) { return noteComment(false); }
  bool on_object_begin(Error&) { return open(Value::Type::kMap); }
  bool on_array_begin(Error&) { return open(Value::Type::kList); }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_array_end(std::size_t, Error&) { return close(); }
  bool on_key_part(Text text, std::size_t, Error&) { return keep(text); }
  bool on_string_part(Text text, std::size_t, Error&) { return keep(text); }
  bool on_number_part(Text text, Error&) { return keep(text); }
  bool on_string(Text text, std::size_t, Error&) { return add(Value::Type::kString, text); }
  bool on_int64(std::int64_t, Text text, Error&) { return add(Value::Type::kNumber, text); }
  bool on_uint64(std::uint64_t, Text text, Error&) { return add(Value::Type::kNumber, text); }
  bool on_double(double, Text text, Error&) { return add(Value::Type::kNumber, text); }
  bool on_bool(bool flag, Error&) { return add(Value::Type::kBoolean, flag ? "true" : "false"); }
  bool on_null(Error&) { return add(Value::Type::kNull, ""); }
  bool on_key(Text text, std::size_t, Error&) {
    builder_->key(take(text), *line_);
    return true;
  }

 private:
  bool noteComment(bool goesOn) {
    isInComment_ = goesOn;
    return true;
  }

  bool open(Value::Type type) {
    builder_->open(type, *line_);
    return true;
  }

  bool close() {
    builder_->add(builder_->close());
    return true;
  }

  bool keep(Text part) {
    parts_.append(part.data(), part.size());
    return true;
  }

  std::string take(Text lastPart) {
    keep(lastPart);
    return std::exchange(parts_, {});
  }

  bool add(Value::Type type, Text lastPart) {
    Value value(type, take(lastPart));
    value.setLine(*line_);
    builder_->add(std::move(value));
    return true;
  }

  DocumentBuilder* builder_;
  const int* line_;
  std::string parts_;
  bool isInComment_ = false;
};
// NOLINTEND(readability-identifier-naming,readability-named-parameter)

/// The parser has stopped `at` that place in the line.
std::string causeIn(std::string_view line, std::size_t at) {
  if (at < line.size() && line[at] == '\n') return "; a quote on this line is never closed";
  const bool isTemplate = line.substr(at > 0 ? at - 1 : 0).starts_with("{{");
  return std::string(isTemplate ? kTemplateHint : "");
}

}  // namespace

std::optional<SyntaxError> parseJson(std::string_view text, DocumentBuilder& builder,
                                     std::string* owner) {
  constexpr std::size_t kLongestPart = std::size_t{1} << 20U;
  json::parse_options options;
  options.max_depth = DocumentBuilder::kMaxDepth + 1;  // The builder has the better message.
  options.allow_comments = true;
  options.allow_trailing_commas = true;
  int line = 1;
  json::basic_parser<JsonEvents> parser(options, builder, line);
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  // The parser does not count lines, so it is fed one at a time. It is never told of the end, and
  // the last line gets its "\n" too: Boost 1.81 reads past a comment that ends its input.
  std::string lastLine;
  while (!text.empty()) {
    std::string_view part = text.substr(0, kLongestPart);
    part = part.substr(0, std::min(part.find('\n'), part.size() - 1) + 1);
    if (part.size() == text.size()) part = lastLine = std::string(part) + '\n';
    json::error_code error;
    const std::size_t used =
        std::min(parser.write_some(true, part.data(), part.size(), error), part.size());
    if (error) return SyntaxError{line, error.message() + causeIn(part, used)};
    text.remove_prefix(std::min(used, text.size()));
    if (!text.empty() && part.substr(0, used).ends_with('\n')) ++line;
    if (parser.done()) parser.reset();  // Another document may follow.
    if (owner != nullptr && builder.hasEmitted() && text.size() + kLongestPart < owner->size() / 2)
      text = *owner = std::string(text);
  }
  if (parser.handler().isInComment()) return SyntaxError{line, "a comment is never closed"};
  if (builder.depth() > 0) return SyntaxError{line, "it ends too soon; was it cut off?"};
  return std::nullopt;
}

}  // namespace gpuscale
