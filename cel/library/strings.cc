// The standard functions on strings, and version 2 of the strings extension.

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/library/table.h"
#include "cel/unicode.h"

namespace gpuscale::cel {
namespace {

using enum Kind;

constexpr std::size_t kNowhere = std::string_view::npos;

Value lengthOf(std::string_view text) {
  return Value(static_cast<std::int64_t>(countCodePoints(text)));
}

[[noreturn]] void outOfRange(std::int64_t index) {
  throw EvaluationError(fmt::format("index {} is out of range", index));
}

/// The offset of a code point, or of the end.
std::size_t offsetOf(std::string_view text, std::int64_t index) {
  if (index < 0 || index > lengthOf(text).asInt()) outOfRange(index);
  return skipCodePoints(text, 0, index);
}

/// The optional count of replace() and split(). A negative one means no limit.
std::size_t limitIn(const Call& c, std::size_t index) {
  const bool isGiven = index < c.arguments.size() && c[index].asInt() >= 0;
  return isGiven ? c[index].asInt() : std::numeric_limits<std::size_t>::max();
}

/// The first argument, charged as a search in it for the second.
const std::string& searched(const Call& c) {
  c.meter.chargeTenths(c[0].weight() * (c[1].weight() / 10));
  return c.scan(0);
}

Value charAt(const Call& c) {
  const std::string& text = c.scan(0);
  const std::size_t begin = offsetOf(text, c[1].asInt());
  return Value(text.substr(begin, skipCodePoints(text, begin) - begin));
}

Value substring(const Call& c) {
  const std::string& text = c.scan(0);
  const std::size_t begin = offsetOf(text, c[1].asInt());
  const std::size_t end = c.arguments.size() > 2 ? offsetOf(text, c[2].asInt()) : text.size();
  if (end < begin) throw EvaluationError("the substring ends before it starts");
  return Value(text.substr(begin, end - begin));
}

Value search(const Call& c, bool isBackward) {
  const std::string_view text = searched(c);
  const std::string& wanted = c[1].asString();
  std::size_t from = isBackward ? text.size() : 0;
  if (c.arguments.size() > 2) {
    if (wanted.empty()) return c[2];
    if (c[2].asInt() < 0) outOfRange(c[2].asInt());
    from = skipCodePoints(text, 0, c[2].asInt());
    if (from == text.size()) return Value(std::int64_t{-1});
  }
  const std::size_t at = isBackward ? text.rfind(wanted, from) : text.find(wanted, from);
  return at == kNowhere ? Value(std::int64_t{-1}) : lengthOf(text.substr(0, at));
}

Value upperAscii(const Call& c) {
  std::string text = c.scan(0);
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return Value(std::move(text));
}

/// An empty `old` is found before each code point, and at the end.
Value replace(const Call& c) {
  const std::string& text = searched(c);
  const std::string& old = c[1].asString();
  std::string result;
  std::size_t copied = 0;
  std::size_t at = text.find(old);
  for (std::size_t left = limitIn(c, 3); left > 0 && at != kNowhere; --left) {
    result.append(text, copied, at - copied).append(c.scan(2));
    copied = at + old.size();
    if (at == text.size()) break;
    at = old.empty() ? skipCodePoints(text, at) : text.find(old, copied);
  }
  return Value(result.append(text, copied));
}

/// An empty separator splits into code points.
Value splitText(const Call& c) {
  const std::string& text = searched(c);
  const std::string& separator = c[1].asString();
  const std::size_t limit = limitIn(c, 2);
  if (limit == 0 || (text.empty() && separator.empty())) return Value::list({});
  std::vector<Value> parts;
  std::size_t begin = 0;
  while (parts.size() + 1 < limit) {
    const std::size_t end =
        separator.empty() ? skipCodePoints(text, begin) : text.find(separator, begin);
    if (end >= text.size()) break;
    c.meter.charge(1);
    parts.emplace_back(text.substr(begin, end - begin));
    begin = end + separator.size();
  }
  parts.emplace_back(text.substr(begin));
  return Value::list(std::move(parts));
}

Value join(const Call& c) {
  c.meter.chargeTenths(c[0].weight());
  std::string result;
  for (const Value& part : c[0].asList()) {
    if (c.arguments.size() > 1 && &part != c[0].asList().data()) result += c.scan(1);
    result += part.asString();
  }
  return Value(std::move(result));
}

void addStandard(Table& table) {
  const Table::Run size = [](const Call& c) { return lengthOf(c.scan(0)); };
  table.function("size", {kString}, kInt, size);
  table.method("size", {kString}, kInt, size);
  table.op("+", {kString, kString}, kString,
           [](const Call& c) { return Value(c.scan(0) + c.scan(1)); });
  table.method("contains", {kString, kString}, kBool,
               [](const Call& c) { return Value(searched(c).find(c[1].asString()) != kNowhere); });
  table.method("startsWith", {kString, kString}, kBool,
               [](const Call& c) { return Value(c.scan(0).starts_with(c[1].asString())); });
  table.method("endsWith", {kString, kString}, kBool,
               [](const Call& c) { return Value(c.scan(0).ends_with(c[1].asString())); });
}

void addExtension(Table& table) {
  const Type strings = Type::list(Type::string());
  const Table::Run indexOf = [](const Call& c) { return search(c, /*isBackward=*/false); };
  const Table::Run lastIndexOf = [](const Call& c) { return search(c, /*isBackward=*/true); };
  table.method("charAt", {kString, kInt}, kString, charAt);
  table.method("indexOf", {kString, kString}, kInt, indexOf);
  table.method("indexOf", {kString, kString, kInt}, kInt, indexOf);
  table.method("lastIndexOf", {kString, kString}, kInt, lastIndexOf);
  table.method("lastIndexOf", {kString, kString, kInt}, kInt, lastIndexOf);
  table.method("lowerAscii", {kString}, kString,
               [](const Call& c) { return Value(toLower(c.scan(0))); });
  table.method("upperAscii", {kString}, kString, upperAscii);
  table.method("replace", {kString, kString, kString}, kString, replace);
  table.method("replace", {kString, kString, kString, kInt}, kString, replace);
  table.method("split", {kString, kString}, strings, splitText);
  table.method("split", {kString, kString, kInt}, strings, splitText);
  table.method("substring", {kString, kInt}, kString, substring);
  table.method("substring", {kString, kInt, kInt}, kString, substring);
  table.method("trim", {kString}, kString,
               [](const Call& c) { return Value(std::string(trimWhiteSpace(c.scan(0)))); });
  table.method("join", {strings}, kString, join);
  table.method("join", {strings, kString}, kString, join);
  table.function("strings.quote", {kString}, kString,
                 [](const Call& c) { return Value(toStringLiteral(c.scan(0))); });
}

}  // namespace

void addStrings(Table& table) {
  addStandard(table);
  addExtension(table);
}

}  // namespace gpuscale::cel
