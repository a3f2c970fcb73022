#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/document/value.h"
#include "base/time.h"
#include "base/warnings.h"

namespace gpuscale {

/// A tree, and where it came from.
struct Document {
  std::string source;  ///< A file's path, or whatever else names it in a message.
  Value root;
  Warnings* warnings = nullptr;  ///< Null drops them.
};

/// A place in a Document, which must outlive it. The place may be empty: absent and null are alike.
///
/// Every accessor throws an InputError of the form `file:line: path: expected X, got Y`. Those
/// without a fallback also throw when the field is absent. Quotes never change a scalar's meaning.
class Field {
 public:
  using Keys = std::initializer_list<std::string_view>;
  static constexpr std::int64_t kInt32Max = std::numeric_limits<std::int32_t>::max();

  explicit Field(const Document& document) : document_(&document), value_(&document.root) {}
  explicit Field(Document&&) = delete;

  /// True if the field is there and not null.
  explicit operator bool() const { return missingPath_.empty() && !value_->isNull(); }
  [[nodiscard]] bool isMap() const { return *this && value_->isMap(); }
  [[nodiscard]] bool isList() const { return *this && value_->isList(); }

  /// True if the field is there, and is not "" or an empty list or map.
  [[nodiscard]] bool hasContent() const;

  /// A copy of all that it holds. Null if it is absent.
  [[nodiscard]] Value tree() const { return *this ? *value_ : Value(); }

  Field operator[](std::string_view key) const;

  /// This field, or an error if it is absent.
  [[nodiscard]] Field required(std::string_view expected) const;

  /// A list's items and a map's entries. An absent field has none.
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Field>> entries() const;

  /// `read(item)` for each item of a list.
  template <typename Read>
  [[nodiscard]] auto each(const Read& read) const {
    std::vector<decltype(read(*this))> results;
    const std::vector<Field> all = items();
    results.reserve(all.size());
    for (const Field& item : all) results.push_back(read(item));
    return results;
  }

  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::string stringOr(std::string_view fallback) const;
  [[nodiscard]] std::vector<std::string> strings() const;
  [[nodiscard]] std::int64_t integer(std::int64_t min = 0, std::int64_t max = kInt32Max) const;
  [[nodiscard]] std::int64_t integerOr(std::int64_t fallback, std::int64_t min = 0,
                                       std::int64_t max = kInt32Max) const;
  [[nodiscard]] double number(double min, double max) const;
  [[nodiscard]] bool booleanOr(bool fallback) const;
  [[nodiscard]] Duration duration() const;
  [[nodiscard]] Duration durationOr(Duration fallback) const;
  [[nodiscard]] Time timestampOr(Time fallback) const;

  /// The text, which must be one of `choices`. An absent field gives "", if that is a choice.
  [[nodiscard]] std::string oneOf(Keys choices) const;

  /// The scalar as `parser` reads it. `parser` returns an optional, empty for bad text.
  template <typename Parser>
  [[nodiscard]] auto parsed(const Parser& parser, std::string_view expected) const {
    auto result = parser(scalar(expected));
    if (!result) failExpecting(expected);
    return *std::move(result);
  }

  /// Refuses every other key, with a suggestion. For the project's own formats.
  void allowOnly(Keys known) const;

  /// Warns of every other key. For formats that others extend.
  void warnOfKeysOtherThan(Keys known) const;

  /// `file:line: path`.
  [[nodiscard]] std::string location() const;
  [[nodiscard]] const std::string& source() const { return document_->source; }

  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void failExpecting(std::string_view expected) const;

  /// Warns at this place, unless `message` was already given at another.
  void warn(const std::string& message) const;

 private:
  Field(const Document* document, const Value* value, std::string missingPath = {})
      : document_(document), value_(value), missingPath_(std::move(missingPath)) {}

  [[nodiscard]] const std::string& scalar(std::string_view expected) const;
  [[nodiscard]] std::vector<std::string> keysOtherThan(Keys known) const;

  const Document* document_;
  const Value* value_;       // For a missing field, the nearest value above it that exists,
  std::string missingPath_;  // and the keys that lead on from there.
};

}  // namespace gpuscale
