#include "base/document/field.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/document/builder.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale {
namespace {

/// Paths are searched for when a message needs one, so that reading good input builds none.
bool findPath(const Value& from, const Value* target, std::string& path) {
  if (&from == target) return true;
  for (std::size_t i = 0; i < from.items().size(); ++i) {
    if (!findPath(from.items()[i], target, path)) continue;
    path.insert(0, from.isMap() ? "." + from.keys()[i] : fmt::format("[{}]", i));
    return true;
  }
  return false;
}

}  // namespace

bool Field::hasContent() const {
  return *this && !(value_->text().empty() && value_->items().empty());
}

Field Field::operator[](std::string_view key) const {
  if (*this) {
    if (!isMap()) failExpecting("a map");
    if (const Value* found = value_->find(key)) return {document_, found};
  }
  std::string path = missingPath_ + '.';
  path += key;
  return {document_, value_, std::move(path)};
}

Field Field::required(std::string_view expected) const {
  if (!*this) failExpecting(expected);
  return *this;
}

std::vector<Field> Field::items() const {
  std::vector<Field> fields;
  if (!*this) return fields;
  if (!isList()) failExpecting("a list");
  fields.reserve(value_->items().size());
  for (const Value& item : value_->items()) fields.push_back({document_, &item});
  return fields;
}

std::vector<std::pair<std::string, Field>> Field::entries() const {
  std::vector<std::pair<std::string, Field>> fields;
  if (!*this) return fields;
  if (!isMap()) failExpecting("a map");
  fields.reserve(value_->keys().size());
  for (std::size_t i = 0; i < value_->keys().size(); ++i) {
    fields.emplace_back(value_->keys()[i], Field(document_, &value_->items()[i]));
  }
  return fields;
}

const std::string& Field::scalar(std::string_view expected) const {
  if (!*this || isMap() || isList()) failExpecting(expected);
  return value_->text();
}

std::string Field::string() const {
  return scalar("text");
}

std::string Field::stringOr(std::string_view fallback) const {
  return *this ? string() : std::string(fallback);
}

std::vector<std::string> Field::strings() const {
  return each([](const Field& item) { return item.string(); });
}

std::int64_t Field::integer(std::int64_t min, std::int64_t max) const {
  const auto number = *this ? parseInteger(value_->text()) : std::nullopt;
  if (!number || *number < min || *number > max) {
    failExpecting(fmt::format("a whole number from {} to {}", min, max));
  }
  if (*number > 7 && value_->text().starts_with('0')) {
    failExpecting("a number with no leading zero, which some tools read as octal");
  }
  return *number;
}

std::int64_t Field::integerOr(std::int64_t fallback, std::int64_t min, std::int64_t max) const {
  return *this ? integer(min, max) : fallback;
}

double Field::number(double min, double max) const {
  const auto number = *this ? parseNumber(value_->text()) : std::nullopt;
  if (!number || *number < min || *number > max) {
    failExpecting(fmt::format("a number from {} to {}", min, max));
  }
  return *number;
}

bool Field::booleanOr(bool fallback) const {
  return *this ? parsed(parseBoolean, "true or false") : fallback;
}

Duration Field::duration() const {
  return parsed(parseDuration, kDurationForm);
}

Duration Field::durationOr(Duration fallback) const {
  return *this ? duration() : fallback;
}

Time Field::timestampOr(Time fallback) const {
  return *this ? parsed(parseTimestamp, "a time such as 2026-01-31T09:00:00Z") : fallback;
}

std::string Field::oneOf(Keys choices) const {
  std::string text = stringOr("");
  if (std::ranges::find(choices, text) != choices.end()) return text;
  std::vector<std::string_view> named(choices);
  std::erase(named, "");
  if (!*this) failExpecting(fmt::format("{}", fmt::join(named, " or ")));
  fail(fmt::format("unknown value {}; {}", quote(text), suggest(text, named)));
}

std::vector<std::string> Field::keysOtherThan(Keys known) const {
  std::vector<std::string> others;
  if (!*this) return others;
  if (!isMap()) failExpecting("a map");
  for (const std::string& key : value_->keys()) {
    if (std::ranges::find(known, key) == known.end()) others.push_back(key);
  }
  return others;
}

void Field::allowOnly(Keys known) const {
  const std::vector<std::string> others = keysOtherThan(known);
  if (!others.empty()) (*this)[others.front()].fail("unknown key; " + suggest(others[0], known));
}

void Field::warnOfKeysOtherThan(Keys known) const {
  for (const std::string& key : keysOtherThan(known)) {
    (*this)[key].warn(fmt::format("unknown key {} is ignored{}", quote(key),
                                  closestTo(key, known) ? "; " + suggest(key, known) : ""));
  }
}

std::string Field::location() const {
  std::string path;
  findPath(document_->root, value_, path);
  path += missingPath_;
  if (path.starts_with('.')) path.erase(0, 1);
  std::string text = document_->source;
  if (value_->line() > 0) text += fmt::format(":{}", value_->line());
  return path.empty() ? text : fmt::format("{}: {}", text, printable(path));
}

void Field::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", location(), problem));
}

void Field::failExpecting(std::string_view expected) const {
  if (!*this) fail(fmt::format("missing; expected {}", expected));
  std::string got = quote(value_->text());
  if (isMap()) got = "a map";
  if (isList()) got = "a list";
  if (value_->text().find("{{") != std::string::npos) got += kTemplateHint;
  fail(fmt::format("expected {}, got {}", expected, got));
}

void Field::warn(const std::string& message) const {
  Warnings* warnings = document_->warnings;
  if (warnings == nullptr || warnings->has(message)) return;
  warnings->add(message, fmt::format("{}: {}", location(), message));
}

}  // namespace gpuscale
