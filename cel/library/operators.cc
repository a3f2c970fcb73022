// Arithmetic, comparison and negation.

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/integers.h"
#include "cel/library/table.h"

namespace gpuscale::cel {
namespace {

using enum Kind;

[[noreturn]] void overflow() {
  throw EvaluationError("integer overflow");
}

/// An int or a uint, with room for the result of arithmetic on it.
Int128 wide(const Value& integer, Kind kind) {
  return kind == kInt ? Int128{integer.asInt()} : Int128{integer.asUint()};
}

Int128 wide(const Value& integer) {
  return wide(integer, integer.kind());
}

template <typename Integer>
Value narrowTo(Int128 number) {
  using Limits = std::numeric_limits<Integer>;
  if (number < Limits::min() || number > Limits::max()) overflow();
  return Value(static_cast<Integer>(number));
}

Value narrow(Int128 number, Kind kind) {
  return kind == kInt ? narrowTo<std::int64_t>(number) : narrowTo<std::uint64_t>(number);
}

Value subtract(const Call& c) {
  if (c[0].kind() == kDouble) return Value(c[0].asDouble() - c[1].asDouble());
  return narrow(wide(c[0]) - wide(c[1]), c[0].kind());
}

Value multiply(const Call& c) {
  if (c[0].kind() == kDouble) return Value(c[0].asDouble() * c[1].asDouble());
  Int128 product = 0;
  if (__builtin_mul_overflow(wide(c[0]), wide(c[1]), &product)) overflow();
  return narrow(product, c[0].kind());
}

Value divide(const Call& c) {
  if (c[0].kind() == kDouble) return Value(c[0].asDouble() / c[1].asDouble());
  if (wide(c[1]) == 0) throw EvaluationError("division by zero");
  return narrow(wide(c[0]) / wide(c[1]), c[0].kind());
}

/// It fails wherever the division does, the least int by -1 included.
Value modulo(const Call& c) {
  return narrow(wide(c[0]) - (wide(divide(c)) * wide(c[1])), c[0].kind());
}

/// Kubernetes lets a quantity or a version on the left be compared only with its like, or null.
Value equals(const Call& c) {
  const Kind left = c[0].kind();
  const Kind right = c[1].kind();
  if ((left == kQuantity || left == kSemver) && right != left && right != kNull) {
    throw EvaluationError(fmt::format("no such overload: {} == {}", nameOf(left), nameOf(right)));
  }
  return Value(equal(c[0], c[1], c.meter));
}

void addOrderings(Table& table, Kind left, Kind right) {
  table.op("<", {left, right}, kBool,
           [](const Call& c) { return Value(std::is_lt(order(c[0], c[1], c.meter))); });
  table.op("<=", {left, right}, kBool,
           [](const Call& c) { return Value(std::is_lteq(order(c[0], c[1], c.meter))); });
  table.op(">", {left, right}, kBool,
           [](const Call& c) { return Value(std::is_gt(order(c[0], c[1], c.meter))); });
  table.op(">=", {left, right}, kBool,
           [](const Call& c) { return Value(std::is_gteq(order(c[0], c[1], c.meter))); });
}

}  // namespace

Value addNumbers(const Value& a, const Value& b) {
  if (a.kind() == kDouble) return Value(a.asDouble() + b.asDouble());
  return narrow(wide(a) + wide(b, a.kind()), a.kind());
}

std::partial_ordering order(const Value& a, const Value& b, Meter& meter) {
  meter.chargeTenths(std::min(a.weight(), b.weight()));
  const std::partial_ordering result = compare(a, b);
  if (result != std::partial_ordering::unordered) return result;
  if (isNumber(a.kind()) && isNumber(b.kind())) throw EvaluationError("NaN has no order");
  throw EvaluationError(fmt::format("{} and {} have no order", nameOf(a.kind()), nameOf(b.kind())));
}

bool equal(const Value& a, const Value& b, Meter& meter) {
  meter.chargeTenths(std::min(a.weight(), b.weight()));
  return a == b;
}

void addOperators(Table& table) {
  for (const Kind kind : {kInt, kUint, kDouble}) {
    table.op("+", {kind, kind}, kind, [](const Call& c) { return addNumbers(c[0], c[1]); });
    table.op("-", {kind, kind}, kind, subtract);
    table.op("*", {kind, kind}, kind, multiply);
    table.op("/", {kind, kind}, kind, divide);
    if (kind != kDouble) table.op("%", {kind, kind}, kind, modulo);
    for (const Kind other : {kInt, kUint, kDouble}) addOrderings(table, kind, other);
  }
  addOrderings(table, kString, kString);
  addOrderings(table, kBool, kBool);
  table.op("-", {kInt}, kInt, [](const Call& c) { return narrow(-wide(c[0]), kInt); });
  table.op("-", {kDouble}, kDouble, [](const Call& c) { return Value(-c[0].asDouble()); });
  table.op("!", {kBool}, kBool, [](const Call& c) { return Value(!c[0].asBool()); });
  table.op("==", {kUnbound, kUnbound}, kBool, equals);
  table.op("!=", {kUnbound, kUnbound}, kBool,
           [](const Call& c) { return Value(!equal(c[0], c[1], c.meter)); });
}

}  // namespace gpuscale::cel
