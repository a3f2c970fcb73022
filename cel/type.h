#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cel/kind.h"

namespace gpuscale::cel {

enum class Numbers : std::uint8_t {
  kStrict,  ///< As in Kubernetes.
  kMixed,   ///< An operator takes an int as a double beside a double, and `/` always does.
};

/// What is known of a value before an expression runs. It is immutable, and cheap to copy.
class Type {
 public:
  /// `kind` is not list, map, optional or object.
  explicit Type(Kind kind) : kind_(kind) {}

  /// Anything: checks wait until the expression runs.
  static Type dyn() { return Type(Kind::kDyn); }
  static Type boolean() { return Type(Kind::kBool); }
  static Type integer() { return Type(Kind::kInt); }
  static Type unsignedInteger() { return Type(Kind::kUint); }
  static Type real() { return Type(Kind::kDouble); }
  static Type string() { return Type(Kind::kString); }
  static Type quantity() { return Type(Kind::kQuantity); }
  static Type semver() { return Type(Kind::kSemver); }
  static Type list(Type element);
  static Type map(Type key, Type value);
  static Type optional(Type content);

  /// A record with these fields and no others. Its value is a map. `name` is its identity.
  static Type object(std::string name, std::map<std::string, Type> fields);

  /// Whatever the context needs: the element of [], or the T in a function's signature.
  static Type unbound() { return Type(Kind::kUnbound); }

  [[nodiscard]] Kind kind() const { return kind_; }

  /// Whether a value of this type may turn out to be of any kind.
  [[nodiscard]] bool isOpen() const { return kind_ == Kind::kDyn || kind_ == Kind::kUnbound; }

  /// A list's element, an optional's content, or a map's key and value. Empty for other kinds.
  [[nodiscard]] std::span<const Type> parts() const;

  /// The same kind of type, made of other parts.
  [[nodiscard]] Type withParts(std::vector<Type> parts) const;

  /// Only for an object.
  [[nodiscard]] const std::map<std::string, Type>& fields() const;

  /// "list(string)".
  [[nodiscard]] std::string toString() const;

 private:
  struct Details;

  Type(Kind kind, Details details);

  Kind kind_;
  std::shared_ptr<const Details> details_;
};

/// The type of something that is either an `a` or a `b`, if the two can stand for each other.
std::optional<Type> unify(const Type& a, const Type& b);

/// As unify(), but dyn goes only with dyn: the rule for the elements of a literal.
std::optional<Type> unifyExactly(const Type& a, const Type& b);

}  // namespace gpuscale::cel
