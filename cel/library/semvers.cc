// Kubernetes' semver library.

#include <fmt/format.h>

#include "base/text.h"
#include "cel/library/table.h"

namespace gpuscale::cel {
namespace {

using enum Kind;

std::optional<Semver> tryParse(const Call& c) {
  const bool normalize = c.arguments.size() > 1 && c[1].asBool();
  return normalize ? Semver::parseLoosely(c.scan(0)) : Semver::parse(c.scan(0));
}

Value toSemver(const Call& c) {
  if (std::optional<Semver> version = tryParse(c)) return Value(std::move(*version));
  throw EvaluationError(
      fmt::format("expected {}, found {}", Semver::kForm, quote(c[0].asString())));
}

Value isSemver(const Call& c) {
  return Value(tryParse(c).has_value());
}

std::int64_t compareSemvers(const Call& c) {
  c.meter.chargeTenths(c[0].weight() + c[1].weight());
  const std::weak_ordering order = c[0].asSemver() <=> c[1].asSemver();
  if (std::is_eq(order)) return 0;
  return std::is_lt(order) ? -1 : 1;
}

template <std::uint64_t Semver::* kNumber>
Value number(const Call& c) {
  return Value(static_cast<std::int64_t>(c[0].asSemver().*kNumber));
}

}  // namespace

void addSemvers(Table& table) {
  table.function("semver", {kString}, kSemver, toSemver);
  table.function("semver", {kString, kBool}, kSemver, toSemver);
  table.function("isSemver", {kString}, kBool, isSemver);
  table.function("isSemver", {kString, kBool}, kBool, isSemver);
  table.method("compareTo", {kSemver, kSemver}, kInt,
               [](const Call& c) { return Value(compareSemvers(c)); });
  table.method("isLessThan", {kSemver, kSemver}, kBool,
               [](const Call& c) { return Value(compareSemvers(c) < 0); });
  table.method("isGreaterThan", {kSemver, kSemver}, kBool,
               [](const Call& c) { return Value(compareSemvers(c) > 0); });
  table.method("major", {kSemver}, kInt, number<&Semver::major>);
  table.method("minor", {kSemver}, kInt, number<&Semver::minor>);
  table.method("patch", {kSemver}, kInt, number<&Semver::patch>);
}

}  // namespace gpuscale::cel
