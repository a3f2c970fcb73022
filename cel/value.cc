#include "cel/value.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/integers.h"
#include "cel/error.h"
#include "cel/unicode.h"

namespace gpuscale::cel {

/// The contents of a list, a map or an optional.
struct Value::Aggregate {
  std::vector<Value> elements;  ///< For a map, its fallback if it has one.
  std::vector<Entry> entries;
  std::size_t weight = 1;
  std::size_t depth = 1;

  void count(const Value& part) {
    weight += std::max<std::size_t>(part.weight(), 1);
    depth = std::max(depth, part.depth() + 1);
  }
};

namespace {

bool isAggregate(Kind kind) {
  return kind == Kind::kList || kind == Kind::kMap || kind == Kind::kOptional;
}

Int128 wideInteger(const Value& number) {
  return number.kind() == Kind::kInt ? Int128{number.asInt()} : Int128{number.asUint()};
}

std::partial_ordering compareNumbers(const Value& a, const Value& b) {
  if (a.kind() != Kind::kDouble && b.kind() != Kind::kDouble) {
    return wideInteger(a) <=> wideInteger(b);
  }
  const auto real = [](const Value& number) {
    return number.kind() == Kind::kDouble ? number.asDouble()
                                          : static_cast<double>(wideInteger(number));
  };
  return real(a) <=> real(b);
}

bool isKey(const Value& value) {
  return std::is_eq(compare(value, value));
}

bool keyBefore(const Value& a, const Value& b) {
  const auto order = compare(a, b);
  return order == std::partial_ordering::unordered ? a.kind() < b.kind() : std::is_lt(order);
}

std::vector<Value::Entry> entriesOf(Value::Fields fields) {
  std::vector<Value::Entry> entries;
  entries.reserve(fields.size());
  for (auto& [name, value] : fields) entries.emplace_back(Value(name), std::move(value));
  return entries;
}

}  // namespace

Value::Value(std::string value)
    : shared_(std::make_shared<std::string>(std::move(value))), kind_(Kind::kString) {}

Value::Value(kube::Quantity value)
    : shared_(std::make_shared<kube::Quantity>(value)), kind_(Kind::kQuantity) {}

Value::Value(Semver value)
    : shared_(std::make_shared<Semver>(std::move(value))), kind_(Kind::kSemver) {}

Value::Value(Kind kind, Aggregate aggregate) : kind_(kind) {
  for (const Value& element : aggregate.elements) aggregate.count(element);
  for (const auto& [key, value] : aggregate.entries) {
    aggregate.count(key);
    aggregate.count(value);
  }
  shared_ = std::make_shared<Aggregate>(std::move(aggregate));
}

Value Value::list(std::vector<Value> elements) {
  return {Kind::kList, {.elements = std::move(elements)}};
}

Value Value::map(Fields entries) {
  return {Kind::kMap, {.entries = entriesOf(std::move(entries))}};
}

Value Value::mapWithDefault(Fields entries, Value fallback) {
  return {Kind::kMap,
          {.elements = {std::move(fallback)}, .entries = entriesOf(std::move(entries))}};
}

Value Value::mapOf(std::vector<Entry> entries) {
  std::map<Value, Value, decltype(&keyBefore)> sorted(keyBefore);
  for (auto& [key, value] : entries) {
    if (!isKey(key)) {
      throw EvaluationError(
          fmt::format("a key must be a bool, a number or a string, not {}", nameOf(key.kind())));
    }
    sorted[key] = std::move(value);
  }
  return {Kind::kMap, {.entries = {sorted.begin(), sorted.end()}}};
}

Value Value::optional(Value content) {
  return {Kind::kOptional, {.elements = {std::move(content)}}};
}

Value Value::none() {
  return {Kind::kOptional, {}};
}

void Value::require(Kind kind) const {
  if (kind_ == kind) return;
  throw EvaluationError(fmt::format("expected {}, found {}", nameOf(kind), nameOf(kind_)));
}

const Value::Aggregate& Value::aggregate() const {
  return *static_cast<const Aggregate*>(shared_.get());
}

bool Value::asBool() const {
  require(Kind::kBool);
  return std::get<bool>(scalar_);
}

std::int64_t Value::asInt() const {
  require(Kind::kInt);
  return std::get<std::int64_t>(scalar_);
}

std::uint64_t Value::asUint() const {
  require(Kind::kUint);
  return std::get<std::uint64_t>(scalar_);
}

double Value::asDouble() const {
  require(Kind::kDouble);
  return std::get<double>(scalar_);
}

const std::string& Value::asString() const {
  require(Kind::kString);
  return *static_cast<const std::string*>(shared_.get());
}

const kube::Quantity& Value::asQuantity() const {
  require(Kind::kQuantity);
  return *static_cast<const kube::Quantity*>(shared_.get());
}

const Semver& Value::asSemver() const {
  require(Kind::kSemver);
  return *static_cast<const Semver*>(shared_.get());
}

const std::vector<Value>& Value::asList() const {
  require(Kind::kList);
  return aggregate().elements;
}

const std::vector<Value::Entry>& Value::asMap() const {
  require(Kind::kMap);
  return aggregate().entries;
}

const Value* Value::asOptional() const {
  require(Kind::kOptional);
  return aggregate().elements.empty() ? nullptr : aggregate().elements.data();
}

const Value* Value::find(const Value& key) const {
  const auto at = std::ranges::lower_bound(asMap(), key, keyBefore, &Entry::first);
  return at != asMap().end() && at->first == key ? &at->second : nullptr;
}

const Value* Value::fallback() const {
  require(Kind::kMap);
  return aggregate().elements.empty() ? nullptr : aggregate().elements.data();
}

std::size_t Value::weight() const {
  if (kind_ == Kind::kString) return asString().size();
  if (kind_ == Kind::kSemver) return 1 + asSemver().preRelease.size() + asSemver().build.size();
  return isAggregate(kind_) ? aggregate().weight : 1;
}

std::size_t Value::depth() const {
  return isAggregate(kind_) ? aggregate().depth : 0;
}

std::string Value::toString() const {
  std::vector<std::string> parts;
  switch (kind_) {
    case Kind::kBool:
      return asBool() ? "true" : "false";
    case Kind::kInt:
      return std::to_string(asInt());
    case Kind::kUint:
      return std::to_string(asUint()) + "u";
    case Kind::kDouble: {
      const std::string text = fmt::format("{}", asDouble());
      return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
    }
    case Kind::kString:
      return toStringLiteral(asString());
    case Kind::kQuantity:
      return fmt::format("quantity(\"{}\")", asQuantity().toString());
    case Kind::kSemver:
      return fmt::format("semver(\"{}\")", asSemver().toString());
    case Kind::kList:
      for (const Value& element : asList()) parts.push_back(element.toString());
      return fmt::format("[{}]", fmt::join(parts, ", "));
    case Kind::kMap:
      for (const auto& [key, value] : asMap()) {
        parts.push_back(key.toString() + ": " + value.toString());
      }
      return fmt::format("{{{}}}", fmt::join(parts, ", "));
    case Kind::kOptional:
      if (asOptional() == nullptr) return "optional.none()";
      return fmt::format("optional.of({})", asOptional()->toString());
    default:
      return "null";
  }
}

bool Value::operator==(const Value& other) const {
  if (kind_ != other.kind_) return std::is_eq(compare(*this, other));
  switch (kind_) {
    case Kind::kString:
      return asString() == other.asString();
    case Kind::kQuantity:
      return asQuantity() == other.asQuantity();
    case Kind::kSemver:
      return asSemver() == other.asSemver();
    case Kind::kMap:
      return asMap() == other.asMap();
    case Kind::kList:
    case Kind::kOptional:
      return aggregate().elements == other.aggregate().elements;
    default:
      return scalar_ == other.scalar_;
  }
}

std::partial_ordering compare(const Value& a, const Value& b) {
  if (isNumber(a.kind()) && isNumber(b.kind())) return compareNumbers(a, b);
  if (a.kind() != b.kind()) return std::partial_ordering::unordered;
  if (a.kind() == Kind::kString) return a.asString() <=> b.asString();
  if (a.kind() == Kind::kBool) return static_cast<int>(a.asBool()) <=> static_cast<int>(b.asBool());
  return std::partial_ordering::unordered;
}

}  // namespace gpuscale::cel
