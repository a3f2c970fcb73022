// Making and opening optionals. or(), orValue(), optMap() and optFlatMap() are macros.

#include "cel/library/table.h"

namespace gpuscale::cel {
namespace {

using enum Kind;

bool isZeroValue(const Value& value) {
  switch (value.kind()) {
    case kNull:
      return true;
    case kBool:
      return !value.asBool();
    case kString:
      return value.asString().empty();
    case kList:
      return value.asList().empty();
    case kMap:
      return value.asMap().empty();
    default:
      return value == Value(0.0);
  }
}

Value ofNonZeroValue(const Call& c) {
  return isZeroValue(c[0]) ? Value::none() : Value::optional(c[0]);
}

Value content(const Call& c) {
  if (c[0].asOptional() == nullptr) throw EvaluationError("the optional has no value");
  return *c[0].asOptional();
}

}  // namespace

void addOptionals(Table& table) {
  const Type optional = Type::optional(Type::unbound());
  table.function("optional.of", {kUnbound}, optional,
                 [](const Call& c) { return Value::optional(c[0]); });
  table.function("optional.ofNonZeroValue", {kUnbound}, optional, ofNonZeroValue);
  table.function("optional.none", {}, optional, [](const Call&) { return Value::none(); });
  table.method("hasValue", {optional}, kBool,
               [](const Call& c) { return Value(c[0].asOptional() != nullptr); });
  table.method("value", {optional}, kUnbound, content);
}

}  // namespace gpuscale::cel
