#include "base/document/reader.h"

#include <optional>

#include "base/document/builder.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale {

void readDocuments(std::string_view text, const ReadOptions& options,
                   const DocumentHandler& handler) {
  // JSON is YAML, but its own parser is some thirty times faster.
  const bool startsLikeJson = trim(text).starts_with('{') || trim(text).starts_with("//");
  if (startsLikeJson && text.find("\n---") == std::string_view::npos) {
    DocumentBuilder builder(options, handler);
    const std::optional<SyntaxError> error = parseJson(text, builder);
    if (!error) return;
    const bool mayBeFlowYaml = !builder.hasEmitted() && !options.source.ends_with(".json");
    if (!mayBeFlowYaml) builder.fail(error->line, "not valid JSON: " + error->problem);
  }
  DocumentBuilder builder(options, handler);
  parseYaml(text, builder);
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
