#include "base/document/reader.h"

#include <optional>

#include "base/document/builder.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale {

namespace {

/// `owner` is as for parseJson.
void parseText(std::string_view text, std::string* owner, const ReadOptions& options,
               const DocumentHandler& handler) {
  // JSON is YAML, but its own parser is some thirty times faster.
  const std::string_view start = trim(text);
  const bool startsLikeJson = start.starts_with('{') || start.starts_with("//");
  if (!startsLikeJson || text.find("\n---") != std::string_view::npos) {
    DocumentBuilder builder(options, handler);
    return parseYaml(text, builder);
  }
  const bool hasQuotedKey = trim(start.substr(1)).starts_with('"');
  DocumentBuilder json(options, handler);
  const std::optional<SyntaxError> error = parseJson(text, json, owner);
  if (!error) return;
  if (!json.hasEmitted() && !options.source.ends_with(".json")) {
    DocumentBuilder flowYaml(options, handler);
    try {
      return parseYaml(text, flowYaml);
    } catch (const InputError&) {
      if (flowYaml.hasEmitted() || !hasQuotedKey) throw;
    }
  }
  json.fail(error->line, "not valid JSON: " + error->problem);
}

}  // namespace

void readDocuments(std::string_view text, const ReadOptions& options,
                   const DocumentHandler& handler) {
  parseText(text, nullptr, options, handler);
}

void consumeDocuments(std::string text, const ReadOptions& options,
                      const DocumentHandler& handler) {
  parseText(text, &text, options, handler);
}

Document readDocument(std::string_view text, const ReadOptions& options) {
  std::optional<Document> only;
  readDocuments(text, options, [&](Document document) {
    if (only) Field(document).fail("expected one document, and this is a second");
    only = std::move(document);
  });
  if (!only) throw InputError(options.source + ": is empty; expected a YAML or JSON document");
  return *std::move(only);
}

Document readDocumentFile(const std::filesystem::path& path, Warnings* warnings) {
  return readDocument(readTextFile(path), {.source = sourceName(path), .warnings = warnings});
}

}  // namespace gpuscale
