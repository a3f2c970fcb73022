// Kubernetes' quantity library.

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/library/table.h"

namespace gpuscale::cel {
namespace {

using enum Kind;
using kube::Quantity;

/// Far above any quantity that can be written, and far below what a Quantity can hold.
constexpr double kMaxMagnitude = 1e27;

Value parse(const Call& c) {
  if (const auto quantity = Quantity::parse(c.scan(0))) return Value(*quantity);
  throw EvaluationError(
      fmt::format("expected {}, found {}", Quantity::kForm, quote(c[0].asString())));
}

std::int64_t compareQuantities(const Quantity& a, const Quantity& b) {
  if (a == b) return 0;
  return a < b ? -1 : 1;
}

std::int64_t compareTo(const Call& c) {
  return compareQuantities(c[0].asQuantity(), c[1].asQuantity());
}

/// The greatest int is left out, as it is also what every greater quantity is capped at.
bool isInteger(const Quantity& quantity) {
  return quantity.isWhole() &&
         std::abs(quantity.value()) < std::numeric_limits<std::int64_t>::max();
}

Value asInteger(const Call& c) {
  if (isInteger(c[0].asQuantity())) return Value(c[0].asQuantity().value());
  throw EvaluationError(fmt::format("cannot convert {} to int", c[0].toString()));
}

Value combine(const Call& c, Quantity& (Quantity::*apply)(const Quantity&)) {
  Quantity result = c[0].asQuantity();
  (result.*apply)(c[1].kind() == kInt ? Quantity(c[1].asInt()) : c[1].asQuantity());
  if (std::abs(result.approximate()) > kMaxMagnitude) throw EvaluationError("quantity overflow");
  return Value(result);
}

}  // namespace

void addQuantities(Table& table) {
  table.function("quantity", {kString}, kQuantity, parse);
  table.function("isQuantity", {kString}, kBool,
                 [](const Call& c) { return Value(Quantity::parse(c.scan(0)).has_value()); });
  table.function("sign", {kQuantity}, kInt,
                 [](const Call& c) { return Value(compareQuantities(c[0].asQuantity(), {})); });
  table.method("compareTo", {kQuantity, kQuantity}, kInt,
               [](const Call& c) { return Value(compareTo(c)); });
  table.method("isLessThan", {kQuantity, kQuantity}, kBool,
               [](const Call& c) { return Value(compareTo(c) < 0); });
  table.method("isGreaterThan", {kQuantity, kQuantity}, kBool,
               [](const Call& c) { return Value(compareTo(c) > 0); });
  table.method("isInteger", {kQuantity}, kBool,
               [](const Call& c) { return Value(isInteger(c[0].asQuantity())); });
  table.method("asInteger", {kQuantity}, kInt, asInteger);
  table.method("asApproximateFloat", {kQuantity}, kDouble,
               [](const Call& c) { return Value(c[0].asQuantity().approximate()); });
  for (const Kind other : {kQuantity, kInt}) {
    table.method("add", {kQuantity, other}, kQuantity,
                 [](const Call& c) { return combine(c, &Quantity::operator+=); });
    table.method("sub", {kQuantity, other}, kQuantity,
                 [](const Call& c) { return combine(c, &Quantity::operator-=); });
  }
}

}  // namespace gpuscale::cel
