// int(), uint(), double(), string(), bool() and dyn().

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/library/table.h"

namespace gpuscale::cel {
namespace {

using enum Kind;

[[noreturn]] void cannotConvert(const Value& value, Kind kind) {
  const std::string shown = value.kind() == kString ? quote(value.asString()) : value.toString();
  throw EvaluationError(fmt::format("cannot convert {} to {}", shown, nameOf(kind)));
}

template <typename Number>
Value parseAs(const Call& c, Kind kind) {
  std::string_view text = c.scan(0);
  if (kind != kUint && text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) cannotConvert(c[0], kind);
  return Value(number);
}

Value toInt(const Call& c) {
  const Value& from = c[0];
  if (from.kind() == kInt) return from;
  if (from.kind() == kString) return parseAs<std::int64_t>(c, kInt);
  if (from.kind() == kUint && std::in_range<std::int64_t>(from.asUint())) {
    return Value(static_cast<std::int64_t>(from.asUint()));
  }
  if (from.kind() == kDouble && std::abs(from.asDouble()) < 0x1p63) {
    return Value(static_cast<std::int64_t>(from.asDouble()));
  }
  cannotConvert(from, kInt);
}

Value toUint(const Call& c) {
  const Value& from = c[0];
  if (from.kind() == kUint) return from;
  if (from.kind() == kString) return parseAs<std::uint64_t>(c, kUint);
  if (from.kind() == kInt && from.asInt() >= 0) {
    return Value(static_cast<std::uint64_t>(from.asInt()));
  }
  if (from.kind() == kDouble && from.asDouble() >= 0 && from.asDouble() < 0x1p64) {
    return Value(static_cast<std::uint64_t>(from.asDouble()));
  }
  cannotConvert(from, kUint);
}

Value toDouble(const Call& c) {
  const Value& from = c[0];
  if (from.kind() == kInt) return Value(static_cast<double>(from.asInt()));
  if (from.kind() == kUint) return Value(static_cast<double>(from.asUint()));
  return from.kind() == kString ? parseAs<double>(c, kDouble) : from;
}

/// As Go's %g: the fewest digits that read back the same, with an exponent from a million up.
std::string formatDouble(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::general).ptr};
}

Value toText(const Call& c) {
  const Value& from = c[0];
  if (from.kind() == kUint) return Value(std::to_string(from.asUint()));
  if (from.kind() == kDouble) return Value(formatDouble(from.asDouble()));
  return from.kind() == kString ? from : Value(from.toString());
}

Value toBool(const Call& c) {
  if (c[0].kind() == kBool) return c[0];
  for (const char* word : {"1", "t", "T", "true", "True", "TRUE"}) {
    if (c[0].asString() == word) return Value(true);
  }
  for (const char* word : {"0", "f", "F", "false", "False", "FALSE"}) {
    if (c[0].asString() == word) return Value(false);
  }
  cannotConvert(c[0], kBool);
}

}  // namespace

void addConversions(Table& table) {
  const auto add = [&](Kind from, Kind to, Table::Run run) {
    table.function(nameOf(to), {from}, to, run).literal = Overload::Literal::kConverted;
  };
  for (const Kind from : {kInt, kUint, kDouble, kString}) {
    add(from, kInt, toInt);
    add(from, kUint, toUint);
    add(from, kDouble, toDouble);
    add(from, kString, toText);
  }
  add(kBool, kString, toText);
  add(kBool, kBool, toBool);
  add(kString, kBool, toBool);
  add(kDyn, kDyn, [](const Call& c) { return c[0]; });
}

}  // namespace gpuscale::cel
