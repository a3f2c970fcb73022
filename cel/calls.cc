#include "cel/calls.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/library/unsupported.h"
#include "cel/syntax/macros.h"

namespace gpuscale::cel {
namespace {

/// Whether `argument` can be passed for `parameter`. What stands for T is merged into `bound`.
bool accepts(const Type& parameter, const Type& argument, Type& bound) {
  if (parameter.kind() == Kind::kUnbound) {
    const std::optional<Type> common = unify(bound, argument);
    if (common) bound = *common;
    return common.has_value();
  }
  if (parameter.kind() != argument.kind() && parameter.kind() != Kind::kDyn && !argument.isOpen()) {
    return false;
  }
  for (std::size_t i = 0; i < parameter.parts().size(); ++i) {
    const Type& part = argument.isOpen() ? argument : argument.parts()[i];
    if (!accepts(parameter.parts()[i], part, bound)) return false;
  }
  return true;
}

/// A list is judged by its first element. The function meets the others when it reads them.
bool accepts(const Type& parameter, const Value& argument) {
  if (parameter.isOpen()) return true;
  if (parameter.kind() != argument.kind()) return false;
  return argument.kind() != Kind::kList || argument.asList().empty() ||
         accepts(parameter.parts()[0], argument.asList().front());
}

Type substitute(const Type& type, const Type& bound) {
  if (type.kind() == Kind::kUnbound) return bound;
  if (type.parts().empty()) return type;
  std::vector<Type> parts;
  for (const Type& part : type.parts()) parts.push_back(substitute(part, bound));
  return type.withParts(std::move(parts));
}

std::optional<Type> resultOf(const Overload& overload, std::span<const Type> arguments) {
  if (overload.parameters.size() != arguments.size()) return std::nullopt;
  Type bound = Type::unbound();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!accepts(overload.parameters[i], arguments[i], bound)) return std::nullopt;
  }
  return substitute(overload.result, bound);
}

/// "int + string", "size(int)" or "string.charAt(int)".
std::string describe(std::string_view name, Form form, std::span<const Type> types) {
  std::vector<std::string> names;
  for (const Type& type : types) names.push_back(type.toString());
  if (form == Form::kFunction) return fmt::format("{}({})", name, fmt::join(names, ", "));
  if (form == Form::kMethod) {
    return fmt::format("{}.{}({})", names[0], name,
                       fmt::join(names.begin() + 1, names.end(), ", "));
  }
  if (names.size() == 1) return fmt::format("{}{}", name, names[0]);
  return fmt::format("{} {} {}", names[0], name, names[1]);
}

std::string adviceOn(const Node& call, std::span<const Type> arguments) {
  if (call.form != Form::kOperator) {
    std::vector<std::string> forms;
    for (const Overload& overload : overloadsOf(call.name)) {
      forms.push_back(describe(overload.name, overload.form, overload.parameters));
    }
    return fmt::format("; expected {}", fmt::join(forms, " or "));
  }
  const Kind left = arguments.front().kind();
  const Kind right = arguments.back().kind();
  if (isNumber(left) && isNumber(right) && left != right) {
    return "; convert one side with int(), uint() or double()";
  }
  const bool isOrdering = call.name.starts_with('<') || call.name.starts_with('>');
  if (isOrdering && (left == Kind::kQuantity || left == Kind::kSemver)) {
    return "; use compareTo(), isLessThan() or isGreaterThan()";
  }
  return "";
}

std::string noSuchOverload(const Node& call, std::span<const Type> arguments) {
  return fmt::format("no such overload: {}{}", describe(call.name, call.form, arguments),
                     adviceOn(call, arguments));
}

Type typeOf(const Value& value) {
  if (value.kind() == Kind::kList) return Type::list(Type::dyn());
  if (value.kind() == Kind::kMap) return Type::map(Type::dyn(), Type::dyn());
  if (value.kind() == Kind::kOptional) return Type::optional(Type::dyn());
  return Type(value.kind());
}

/// Does now what a literal argument allows, so that a bad one fails to compile.
void prepareLiteral(Node& call, const Source& source) {
  const Overload::Literal literal = call.overloads.front()->literal;
  if (literal == Overload::Literal::kPlain) return;
  const Node& operand = call.operands[literal == Overload::Literal::kPattern ? 1 : 0];
  if (operand.op != Op::kLiteral) return;
  try {
    if (literal == Overload::Literal::kPattern) {
      if (operand.value.kind() == Kind::kString)
        call.regex = compileRegex(operand.value.asString());
    } else {
      Meter meter;
      call.value = runCall(call, {&operand.value, 1}, meter);
      call.op = Op::kLiteral;
      call.operands.clear();
    }
  } catch (const EvaluationError& error) {
    source.fail(operand.range.begin, error.what());
  }
}

}  // namespace

void requireKnownFunction(const Node& call, const Source& source) {
  if (!overloadsOf(call.name).empty()) return;
  if (isUnsupported(call.name)) source.refuse(call.position, call.name + "()");
  std::vector<std::string_view> names = macroNames();
  for (const Overload& overload : allOverloads()) {
    if (overload.form != Form::kOperator) names.push_back(overload.name);
  }
  std::optional<std::string_view> closest = closestTo(call.name, names);
  if (call.form == Form::kMethod && call.operands[0].op == Op::kVariable) {
    // It may be a function with a dot in its name, such as cel.bind.
    const std::string prefix = call.operands[0].name + ".";
    std::erase_if(names, [&](std::string_view name) { return !name.starts_with(prefix); });
    if (!names.empty()) closest = closestTo(prefix + call.name, names);
  }
  source.fail(call.position,
              fmt::format("unknown function {}{}", quote(call.name),
                          closest ? fmt::format("; did you mean {}?", quote(*closest)) : ""));
}

Type resolveCall(Node& call, std::span<const Type> arguments, const Source& source) {
  Type type = Type::unbound();
  for (const Overload& overload : overloadsOf(call.name)) {
    if (overload.form != call.form) continue;
    if (const std::optional<Type> result = resultOf(overload, arguments)) {
      call.overloads.push_back(&overload);
      type = unifyExactly(type, *result).value_or(Type::dyn());
    }
  }
  if (call.overloads.empty()) source.fail(call.position, noSuchOverload(call, arguments));
  prepareLiteral(call, source);
  return type;
}

Value runCall(const Node& call, std::span<const Value> arguments, Meter& meter) {
  meter.charge(1);
  for (const Overload* overload : call.overloads) {
    const auto matches = [](const Type& type, const Value& value) { return accepts(type, value); };
    if (std::ranges::equal(overload->parameters, arguments, matches)) {
      return overload->run({arguments, meter, call.regex.get()});
    }
  }
  std::vector<Type> types;
  for (const Value& argument : arguments) types.push_back(typeOf(argument));
  throw EvaluationError(noSuchOverload(call, types));
}

}  // namespace gpuscale::cel
