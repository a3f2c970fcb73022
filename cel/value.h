#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cel/kind.h"
#include "cel/semver.h"
#include "kube/quantity.h"

namespace gpuscale::cel {

/// What an expression reads and computes. It is immutable, and copies share their contents.
class Value {
 public:
  using Fields = std::map<std::string, Value, std::less<>>;
  using Entry = std::pair<Value, Value>;

  /// Null.
  Value() = default;
  explicit Value(bool value) : scalar_(value), kind_(Kind::kBool) {}
  explicit Value(std::int64_t value) : scalar_(value), kind_(Kind::kInt) {}
  explicit Value(std::uint64_t value) : scalar_(value), kind_(Kind::kUint) {}
  explicit Value(double value) : scalar_(value), kind_(Kind::kDouble) {}
  explicit Value(std::string value);
  explicit Value(const char* value) : Value(std::string(value)) {}
  explicit Value(kube::Quantity value);
  explicit Value(Semver value);

  static Value list(std::vector<Value> elements);
  static Value map(Fields entries);

  /// A map in which a missing key gives `fallback`. As for a device's attributes in Kubernetes,
  /// has() and [?] find every key, while `in`, size() and the macros see only `entries`.
  static Value mapWithDefault(Fields entries, Value fallback);

  /// The last of equal keys wins. Throws EvaluationError unless each is a bool, number or string.
  static Value mapOf(std::vector<Entry> entries);

  static Value optional(Value content);
  static Value none();

  [[nodiscard]] Kind kind() const { return kind_; }

  /// These throw EvaluationError for a value of another kind.
  [[nodiscard]] bool asBool() const;
  [[nodiscard]] std::int64_t asInt() const;
  [[nodiscard]] std::uint64_t asUint() const;
  [[nodiscard]] double asDouble() const;
  [[nodiscard]] const std::string& asString() const;
  [[nodiscard]] const kube::Quantity& asQuantity() const;
  [[nodiscard]] const Semver& asSemver() const;
  [[nodiscard]] const std::vector<Value>& asList() const;
  [[nodiscard]] const std::vector<Entry>& asMap() const;  ///< In the order of the keys.
  [[nodiscard]] const Value* asOptional() const;          ///< Null for none().

  /// What a map holds for `key`, and what it gives for other keys. Null if there is nothing.
  [[nodiscard]] const Value* find(const Value& key) const;
  [[nodiscard]] const Value* fallback() const;

  /// The bytes and scalars that a full walk visits, counting what is shared each time it is
  /// reached, and the levels that the walk descends. Both take constant time.
  [[nodiscard]] std::size_t weight() const;
  [[nodiscard]] std::size_t depth() const;

  /// As an expression would write it.
  [[nodiscard]] std::string toString() const;

  /// Numbers of any kind are compared by value; other values of different kinds are unequal.
  bool operator==(const Value& other) const;

 private:
  struct Aggregate;

  Value(Kind kind, Aggregate aggregate);
  void require(Kind kind) const;
  [[nodiscard]] const Aggregate& aggregate() const;

  std::variant<bool, std::int64_t, std::uint64_t, double> scalar_;
  std::shared_ptr<const void> shared_;  ///< What it points to follows from `kind_`.
  Kind kind_ = Kind::kNull;
};

/// The order of two numbers, two strings or two bools. Any other pair is unordered, as is NaN.
std::partial_ordering compare(const Value& a, const Value& b);

}  // namespace gpuscale::cel
