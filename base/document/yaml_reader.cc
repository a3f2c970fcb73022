// The strict loader in front of yaml-cpp. It takes events, not trees, and mends what that library
// lets through: unclosed quotes, endless empty documents, alias cycles and alias bombs.

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "base/document/builder.h"

namespace gpuscale {
namespace {

/// What aliases may add to one text, in bytes of memory.
constexpr std::size_t kMaxAliasBytes = std::size_t{128} << 20U;

struct Extent {
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

Extent measure(const Value& value) {
  Extent extent{.bytes = sizeof(Value) + value.text().size()};
  for (const std::string& key : value.keys()) extent.bytes += key.size();
  for (const Value& item : value.items()) {
    const Extent inner = measure(item);
    extent.bytes += inner.bytes;
    extent.depth = std::max(extent.depth, inner.depth + 1);
  }
  return extent;
}

/// False if `text` starts with a quote that nothing closes.
bool quoteCloses(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return true;
  const char mark = text.front();
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool escapes = mark == '"' ? text[i] == '\\' : text.substr(i).starts_with("''");
    if (escapes) {
      ++i;
    } else if (text[i] == mark) {
      return true;
    }
  }
  return false;
}

class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(std::string_view text, DocumentBuilder& builder) : text_(text), builder_(&builder) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (mark.pos == documentStart_) builder_->fail(mark.line + 1, "not valid YAML: stray text");
    documentStart_ = mark.pos;
    anchors_.clear();
  }

  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(Value(), mark, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) builder_->fail(mark.line + 1, "this alias contains itself");
    charge(found->second, mark.line + 1);
    add(found->second, mark, YAML::NullAnchor);
  }

  /// Every scalar is text here: what a field means is up to its reader.
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!quoteCloses(text_.substr(std::min<std::size_t>(mark.pos, text_.size())))) {
      builder_->fail(mark.line + 1, "the quote that opens here is never closed");
    }
    Value value(text);
    value.setBare(tag == "?");
    add(std::move(value), mark, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value::Type::kList, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value::Type::kMap, mark, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  void open(Value::Type type, const YAML::Mark& mark, YAML::anchor_t anchor) {
    builder_->open(type, mark.line + 1);
    openAnchors_.push_back(anchor);
  }

  void close() {
    Value value = builder_->close();
    remember(openAnchors_.back(), value);
    openAnchors_.pop_back();
    builder_->add(std::move(value));
  }

  void add(Value value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    value.setLine(mark.line + 1);
    remember(anchor, value);
    if (builder_->expectsKey() && value.type() == Value::Type::kString) {
      builder_->key(value.text(), value.line());
    } else {
      builder_->add(std::move(value));
    }
  }

  void remember(YAML::anchor_t anchor, const Value& value) {
    if (anchor == YAML::NullAnchor) return;
    charge(value, value.line());
    anchors_[anchor] = value;
  }

  void charge(const Value& copied, int line) {
    const Extent extent = measure(copied);
    aliasBytes_ += extent.bytes;
    if (aliasBytes_ > kMaxAliasBytes) {
      builder_->fail(line, fmt::format("aliases expand to over {} MiB", kMaxAliasBytes >> 20U));
    }
    if (builder_->depth() + extent.depth > DocumentBuilder::kMaxDepth) {
      builder_->fail(line, fmt::format("aliases nest over {} deep", DocumentBuilder::kMaxDepth));
    }
  }

  std::string_view text_;
  DocumentBuilder* builder_;
  int documentStart_ = -1;
  std::vector<YAML::anchor_t> openAnchors_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::size_t aliasBytes_ = 0;
};

std::string_view lineAt(std::string_view text, int index) {
  for (; index > 0 && !text.empty(); --index) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string_view likelyCause(std::string_view text, int lineIndex) {
  const std::string_view line = lineAt(text, lineIndex);
  if (line.starts_with("```")) return "; remove the Markdown fence";
  if (line.find("{{") != std::string_view::npos) return "; is this an unrendered {{ template }}?";
  if (line.find('\t') != std::string_view::npos) return "; indent with spaces, not tabs";
  if (text.find("\u00a0") != std::string_view::npos)
    return "; the file has no-break spaces (U+00A0)";
  return "";
}

}  // namespace

void parseYaml(std::string_view text, DocumentBuilder& builder) {
  std::istringstream stream{std::string(text)};
  YamlEvents events(text, builder);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    builder.fail(error.mark.line + 1, fmt::format("not valid YAML: {}{}", error.msg,
                                                  likelyCause(text, error.mark.line)));
  }
}

}  // namespace gpuscale
