#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cel/limits.h"
#include "cel/type.h"
#include "cel/value.h"

// The operators and functions of the language, as one table that both the checker and the
// evaluator read.
namespace gpuscale::cel {

/// A compiled regular expression.
struct Regex;

/// Throws EvaluationError if `pattern` is not valid RE2.
std::shared_ptr<const Regex> compileRegex(const std::string& pattern);

/// How a call is written: a + b, f(a, b) or a.f(b).
enum class Form : std::uint8_t { kOperator, kFunction, kMethod };

/// What a function gets. The arguments are of the kinds that its overload declares.
struct Call {
  std::span<const Value> arguments;
  Meter& meter;        ///< One unit is already charged; work that grows with the input is not.
  const Regex* regex;  ///< The pattern, if it is a literal.

  const Value& operator[](std::size_t index) const { return arguments[index]; }

  /// A string argument, charged as one pass over it.
  [[nodiscard]] const std::string& scan(std::size_t index) const {
    meter.chargeTenths(arguments[index].weight());
    return arguments[index].asString();
  }
};

struct Overload {
  /// What the compiler does with an argument that is a literal.
  enum class Literal : std::uint8_t {
    kPlain,
    kPattern,    ///< It compiles the second argument as a regular expression.
    kConverted,  ///< It calls the function on its only argument.
  };

  std::string_view name;
  Form form;
  std::vector<Type> parameters;  ///< A method's receiver first. Every Type::unbound() is one T.
  Type result;
  Value (*run)(const Call&);  ///< Throws EvaluationError.
  Literal literal = Literal::kPlain;
};

/// Ordered by name. They last as long as the process.
std::span<const Overload> allOverloads();
std::span<const Overload> overloadsOf(std::string_view name);

}  // namespace gpuscale::cel
