#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/document/reader.h"

namespace gpuscale {

/// Ends a message about text with "{{" in it.
inline constexpr std::string_view kTemplateHint =
    "; is this an unrendered {{ template }}? Render a Helm chart with `helm template`";

/// Assembles documents from a parser's events. Private to the readers of this folder.
class DocumentBuilder {
 public:
  static constexpr std::size_t kMaxDepth = 200;

  DocumentBuilder(const ReadOptions& options, const DocumentHandler& handler)
      : options_(&options), handler_(&handler) {}

  /// Starts a list or a map, whose content follows.
  void open(Value::Type type, int line);

  /// Ends the innermost list or map and returns it, to be given to add().
  Value close();

  [[nodiscard]] bool expectsKey() const;
  void key(std::string text, int line);

  /// Puts a finished value in its place. At the top, that ends a document.
  void add(Value value);

  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] bool hasEmitted() const { return hasEmitted_; }
  [[noreturn]] void fail(int line, std::string_view problem) const;
  [[noreturn]] void failTooDeep(int line) const;

 private:
  struct Open {
    Value value;
    std::optional<std::string> key;
    int keyLine = 0;
  };

  [[nodiscard]] Value withUniqueKeys(Value map) const;
  [[nodiscard]] Value withMergesApplied(Value map) const;
  void emit(Value root);

  const ReadOptions* options_;
  const DocumentHandler* handler_;
  std::vector<Open> open_;
  bool hasEmitted_ = false;
};

struct SyntaxError {
  int line = 0;
  std::string problem;
};

/// A syntax error is returned, not thrown, as the text may still be YAML. If `owner` holds the
/// text, what has been read is dropped from it, once the builder has emitted a document.
std::optional<SyntaxError> parseJson(std::string_view text, DocumentBuilder& builder,
                                     std::string* owner);

void parseYaml(std::string_view text, DocumentBuilder& builder);

}  // namespace gpuscale
