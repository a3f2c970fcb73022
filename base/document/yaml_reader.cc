// The strict loader in front of yaml-cpp. It takes events, not trees, and mends what that library
// lets through: unclosed quotes, endless empty documents, alias cycles and alias bombs.

#include <algorithm>
#include <istream>
#include <map>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "base/document/yaml_text.h"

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

class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(std::string_view text, YamlFeed& feed, DocumentBuilder& builder)
      : text_(text), feed_(&feed), builder_(&builder) {}

  /// A quote that is left open ends at the next one, and what follows that makes no sense.
  [[noreturn]] void failSyntax(int line, std::string_view problem) const {
    if (lastQuote_.to == line && lastQuote_.from < line) {
      builder_->fail(lastQuote_.from,
                     fmt::format("the quote that opens here is not closed until line {}", line));
    }
    builder_->fail(line, fmt::format("not valid YAML: {}{}", problem, likelyCause(text_, line)));
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (mark.pos == documentStart_) failSyntax(mark.line + 1, "stray text");
    documentStart_ = mark.pos;
    anchors_.clear();
  }

  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (builder_->expectsKey())
      failSyntax(mark.line + 1, "expected a key; one that reads as null needs quotes");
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
    checkQuote(text_.substr(std::min<std::size_t>(mark.pos, text_.size())), mark.line + 1);
    const bool isBare = tag == "?";
    Value value(isBare ? text : withEscapesMended(text));
    value.setBare(isBare);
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
  struct Lines {
    int from = 0;
    int to = 0;
  };

  void checkQuote(std::string_view scalar, int line) {
    if (!scalar.starts_with('"') && !scalar.starts_with('\'')) return;
    const std::optional<std::size_t> length = quotedLength(scalar);
    if (!length) builder_->fail(line, "the quote that opens here is never closed");
    const auto breaks = static_cast<int>(std::ranges::count(scalar.substr(0, *length), '\n'));
    if (breaks > 0) lastQuote_ = {line, line + breaks};
  }

  void open(Value::Type type, const YAML::Mark& mark, YAML::anchor_t anchor) {
    feed_->noteEvent(mark.line + 1);
    if (builder_->expectsKey())
      failSyntax(mark.line + 1, "expected a plain key, got a list or a map");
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
    feed_->noteEvent(mark.line + 1);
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
  YamlFeed* feed_;
  DocumentBuilder* builder_;
  Lines lastQuote_;  // Of those that span lines.
  int documentStart_ = -1;
  std::vector<YAML::anchor_t> openAnchors_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::size_t aliasBytes_ = 0;
};

}  // namespace

void parseYaml(std::string_view text, DocumentBuilder& builder) {
  YamlFeed feed(text, builder);
  std::istream stream(&feed);
  YamlEvents events(text, feed, builder);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    events.failSyntax(error.mark.line + 1, error.msg);
  }
}

}  // namespace gpuscale
