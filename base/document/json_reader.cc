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

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }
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
};
// NOLINTEND(readability-identifier-naming,readability-named-parameter)

}  // namespace

std::optional<SyntaxError> parseJson(std::string_view text, DocumentBuilder& builder) {
  json::parse_options options;
  options.max_depth = DocumentBuilder::kMaxDepth + 1;  // The builder has the better message.
  options.allow_comments = true;
  options.allow_trailing_commas = true;
  int line = 1;
  json::basic_parser<JsonEvents> parser(options, builder, line);
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  // The parser does not count lines, so it is fed one at a time.
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    json::error_code error;
    const std::size_t used = parser.write_some(length < text.size(), text.data(), length, error);
    if (error) return SyntaxError{line, error.message()};
    if (used > 0 && text[used - 1] == '\n') ++line;
    text.remove_prefix(used);
    if (parser.done()) parser.reset();  // Another document may follow.
  }
  return std::nullopt;
}

}  // namespace gpuscale
