#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/document/field.h"

namespace gpuscale {

struct ReadOptions {
  std::string source;  ///< Names the text in messages.
  Warnings* warnings = nullptr;
  /// Reads as kubectl does. Each of a list's `items` that names its `kind` is handed over as soon
  /// as it is complete, as a document of its own, so a dump is never held as one tree. Of two equal
  /// keys the last wins, with a warning; otherwise they are an error.
  bool kubernetes = false;
};

using DocumentHandler = std::function<void(Document)>;

/// Parses UTF-8 YAML or JSON, and calls `handler` for each document that is not empty. Aliases and
/// merge keys are resolved. Throws InputError.
void readDocuments(std::string_view text, const ReadOptions& options,
                   const DocumentHandler& handler);

/// The same for a text that may be large. If it is JSON, its memory is freed as it is read.
void consumeDocuments(std::string text, const ReadOptions& options, const DocumentHandler& handler);

/// The same for text that must hold exactly one document.
Document readDocument(std::string_view text, const ReadOptions& options);

/// The one document of a file in any common encoding.
Document readDocumentFile(const std::filesystem::path& path, Warnings* warnings);

}  // namespace gpuscale
