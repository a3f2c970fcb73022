#include "cel/checker.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/calls.h"
#include "cel/library/unsupported.h"

namespace gpuscale::cel {
namespace {

std::vector<std::string_view> namesIn(const std::map<std::string, Type>& declared) {
  std::vector<std::string_view> names;
  names.reserve(declared.size());
  for (const auto& [name, type] : declared) names.emplace_back(name);
  return names;
}

void foldIfConstant(Node& list) {
  std::vector<Value> elements;
  for (const Node& element : list.operands) {
    if (element.op != Op::kLiteral) return;
    elements.push_back(element.value);
  }
  list.op = Op::kLiteral;
  list.value = Value::list(std::move(elements));
  list.operands.clear();
}

class Checker {
 public:
  Checker(const Source& source, const std::map<std::string, Type>& variables, Numbers numbers)
      : source_(source), variables_(variables), numbers_(numbers) {}

  Type typeOf(Node& node) {
    switch (node.op) {
      case Op::kLiteral:
        return Type(node.value.kind());
      case Op::kVariable:
        return variable(node);
      case Op::kList:
        return list(node);
      case Op::kMap:
        return map(node);
      case Op::kIfPresent:
        return contentOf(node.operands[0]);
      case Op::kIndex:
      case Op::kHas:
        return index(node);
      case Op::kCall:
        return call(node);
      case Op::kAnd:
      case Op::kOr:
        for (Node& operand : node.operands) require(operand, Type::boolean());
        return Type::boolean();
      case Op::kConditional:
        require(node.operands[0], Type::boolean());
        return require(node.operands[2], typeOf(node.operands[1]));
      case Op::kOptionalOr:
        return require(node.operands[1], Type::optional(contentOf(node.operands[0])));
      case Op::kOrValue:
        return require(node.operands[1], contentOf(node.operands[0]));
      default:
        return macro(node);
    }
  }

 private:
  [[noreturn]] void failExpecting(const Node& node, std::string_view expected,
                                  const Type& found) const {
    source_.fail(node.range.begin,
                 fmt::format("expected {}, found {}", expected, found.toString()));
  }

  /// What the type of `node` and `expected` have in common.
  Type require(Node& node, const Type& expected) {
    const Type found = typeOf(node);
    const std::optional<Type> common = unify(expected, found);
    if (!common) failExpecting(node, expected.toString(), found);
    return *common;
  }

  Type contentOf(Node& optional) {
    const Type type = typeOf(optional);
    if (type.isOpen()) return Type::dyn();
    if (type.kind() != Kind::kOptional) failExpecting(optional, "an optional", type);
    return type.parts()[0];
  }

  Type elementOf(Node& range) {
    const Type type = typeOf(range);
    if (type.isOpen()) return Type::dyn();
    if (type.kind() != Kind::kList && type.kind() != Kind::kMap) {
      failExpecting(range, "a list or a map", type);
    }
    return type.parts()[0];
  }

  Type variable(Node& node) const {
    for (std::size_t slot = locals_.size(); slot-- > 0;) {
      if (locals_[slot].first != node.name) continue;
      node.slot = slot;
      return locals_[slot].second;
    }
    if (const auto at = variables_.find(node.name); at != variables_.end()) return at->second;
    if (isTypeName(node.name)) {
      source_.refuse(node.position, fmt::format("the type {} as a value", node.name));
    }
    std::vector<std::string_view> names = namesIn(variables_);
    for (const auto& [name, type] : locals_) names.push_back(name);
    source_.fail(node.position,
                 fmt::format("unknown variable {}; {}", quote(node.name),
                             names.empty() ? "none is declared" : suggest(node.name, names)));
  }

  /// The type of the items of a literal so far, with one more.
  Type withItem(const Type& sofar, Node& item) {
    const Type found = typeOf(item);
    const std::optional<Type> common = unifyExactly(sofar, found);
    if (!common) failExpecting(item, sofar.toString() + " like the items before it", found);
    return *common;
  }

  Type list(Node& node) {
    Type element = Type::unbound();
    for (Node& operand : node.operands) element = withItem(element, operand);
    foldIfConstant(node);
    return Type::list(element);
  }

  Type map(Node& node) {
    Type key = Type::unbound();
    Type value = Type::unbound();
    for (std::size_t i = 0; i < node.operands.size(); i += 2) {
      key = withItem(key, node.operands[i]);
      value = withItem(value, node.operands[i + 1]);
    }
    return Type::map(key, value);
  }

  Type index(Node& node) {
    const Type container = typeOf(node.operands[0]);
    const bool isChained = container.kind() == Kind::kOptional;
    const Type& inner = isChained ? container.parts()[0] : container;
    const Type item = node.name.empty() ? itemOf(inner, node) : fieldOf(inner, node);
    if (node.op == Op::kHas) return Type::boolean();
    return isChained || node.isOptional ? Type::optional(item) : item;
  }

  Type itemOf(const Type& container, Node& node) {
    if (container.isOpen()) {
      typeOf(node.operands[1]);
      return Type::dyn();
    }
    if (container.kind() != Kind::kList && container.kind() != Kind::kMap) {
      failExpecting(node.operands[0], "a list or a map before [", container);
    }
    const bool isList = container.kind() == Kind::kList;
    require(node.operands[1], isList ? Type::integer() : container.parts()[0]);
    return container.parts().back();
  }

  [[nodiscard]] Type fieldOf(const Type& container, const Node& node) const {
    if (container.isOpen()) return Type::dyn();
    if (container.kind() == Kind::kMap) return container.parts()[1];
    std::string message = fmt::format("{} has no field {}", container.toString(), quote(node.name));
    if (container.kind() == Kind::kObject) {
      const auto& fields = container.fields();
      if (const auto at = fields.find(node.name); at != fields.end()) return at->second;
      message += "; " + suggest(node.name, namesIn(fields));
    }
    source_.fail(node.position, message);
  }

  Type call(Node& node) {
    // The name comes first: an unsupported macro would otherwise fail on its own variables.
    requireKnownFunction(node, source_);
    std::vector<Type> arguments;
    arguments.reserve(node.operands.size());
    for (Node& operand : node.operands) arguments.push_back(typeOf(operand));
    if (numbers_ == Numbers::kMixed && node.form == Form::kOperator) widen(node, arguments);
    return resolveCall(node, arguments, source_);
  }

  /// Puts double() around the operands that are ints.
  void widen(Node& node, std::vector<Type>& arguments) const {
    if (node.name != "/" && std::ranges::count(arguments, Kind::kDouble, &Type::kind) == 0) return;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].kind() != Kind::kInt) continue;
      Node& operand = node.operands[i];
      Node conversion{.op = Op::kCall,
                      .range = operand.range,
                      .position = operand.position,
                      .name = "double",
                      .form = Form::kFunction};
      conversion.operands.push_back(std::move(operand));
      operand = std::move(conversion);
      arguments[i] = resolveCall(operand, {&arguments[i], 1}, source_);
    }
  }

  Type macro(Node& node) {
    locals_.emplace_back(node.name, declaredBy(node));
    Type result = resultOf(node);
    locals_.pop_back();
    return result;
  }

  Type declaredBy(Node& macro) {
    if (macro.op == Op::kBind) return typeOf(macro.operands[0]);
    if (macro.op == Op::kOptMap || macro.op == Op::kOptFlatMap) return contentOf(macro.operands[0]);
    return elementOf(macro.operands[0]);
  }

  Type resultOf(Node& macro) {
    Node& body = macro.operands[1];
    if (macro.op == Op::kBind) return typeOf(body);
    if (macro.op == Op::kOptMap) return Type::optional(typeOf(body));
    if (macro.op == Op::kOptFlatMap) return Type::optional(contentOf(body));
    require(body, Type::boolean());
    return macro.op == Op::kCollect ? Type::list(typeOf(macro.operands[2])) : Type::boolean();
  }

  const Source& source_;
  const std::map<std::string, Type>& variables_;
  Numbers numbers_;
  std::vector<std::pair<std::string_view, Type>> locals_;  ///< Of the macros, outermost first.
};

}  // namespace

Type check(Node& root, const Source& source, const std::map<std::string, Type>& variables,
           Numbers numbers) {
  return Checker(source, variables, numbers).typeOf(root);
}

}  // namespace gpuscale::cel
