#include "cel/evaluator.h"

#include <cmath>
#include <exception>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cel/calls.h"
#include "cel/limits.h"

namespace gpuscale::cel {
namespace {

// The first three are the prices in Kubernetes. An error is free there, but slow to throw here.
constexpr std::size_t kListCost = 10;
constexpr std::size_t kMapCost = 30;
constexpr std::size_t kIterationCost = 3;
constexpr std::size_t kErrorCost = 10;  ///< For each level that it rises through.

/// A value, or the error that took its place and may yet turn out not to matter.
struct Outcome {
  Value value;
  std::exception_ptr error;
};

/// Null if `container` has no such item, or is no container.
const Value* lookUp(const Value& container, const Value& key) {
  if (container.kind() == Kind::kMap) {
    const Value* found = container.find(key);
    return found != nullptr ? found : container.fallback();
  }
  if (container.kind() != Kind::kList) return nullptr;
  double index = 0;
  if (key.kind() == Kind::kDouble && key.asDouble() == std::trunc(key.asDouble())) {
    index = key.asDouble();
  } else {
    index = key.kind() == Kind::kUint ? static_cast<double>(key.asUint())
                                      : static_cast<double>(key.asInt());
  }
  const std::vector<Value>& elements = container.asList();
  if (index < 0 || index >= static_cast<double>(elements.size())) return nullptr;
  return &elements[static_cast<std::size_t>(index)];
}

/// What a macro runs over: the elements of a list, or the keys of a map.
std::size_t countItems(const Value& range) {
  return range.kind() == Kind::kMap ? range.asMap().size() : range.asList().size();
}

const Value& itemAt(const Value& range, std::size_t index) {
  return range.kind() == Kind::kMap ? range.asMap()[index].first : range.asList()[index];
}

class Evaluator {
 public:
  Evaluator(const Source& source, const Value::Fields& variables)
      : source_(source), variables_(variables) {}

  Value valueOf(const Node& node) {
    ++depth_;
    Value value = compute(node);
    --depth_;
    if (node.op == Op::kVariable || node.op == Op::kIndex) return value;  // Read, not built.
    // Sharing makes a value cheap to build, however long it would take to compare or to print.
    if (value.depth() > kMaxDepth || value.weight() > kMaxWeight) {
      throw LimitError("the evaluation builds a value that is too large or too deep");
    }
    return value;
  }

 private:
  Value compute(const Node& node) {
    const std::vector<Node>& operands = node.operands;
    switch (node.op) {
      case Op::kLiteral:
        meter_.chargeTenths(1);
        return node.value;
      case Op::kVariable:
        return variable(node);
      case Op::kList:
        return list(node);
      case Op::kMap:
        return map(node);
      case Op::kIfPresent:
        return valueOf(operands[0]);
      case Op::kIndex:
      case Op::kHas:
        return index(node);
      case Op::kCall:
        return call(node);
      case Op::kAnd:
      case Op::kOr:
        return decide(node.op == Op::kOr, operands.size(),
                      [&](std::size_t i) { return valueOf(operands[i]); });
      case Op::kConditional:
        return valueOf(operands[valueOf(operands[0]).asBool() ? 1 : 2]);
      case Op::kOptionalOr:
      case Op::kOrValue:
        return orElse(node);
      case Op::kBind:
        return valueWith(attempt([&] { return valueOf(operands[0]); }), operands[1]);
      case Op::kOptMap:
      case Op::kOptFlatMap:
        return mapOptional(node);
      case Op::kAll:
      case Op::kExists:
        return quantify(node);
      case Op::kExistsOne:
      case Op::kCollect:
        break;
    }
    return collect(node);
  }

  template <typename Compute>
  Outcome attempt(const Compute& computeValue) {
    const std::size_t scope = locals_.size();
    const std::size_t depth = depth_;
    try {
      return {.value = computeValue()};
    } catch (const LimitError&) {
      throw;
    } catch (const EvaluationError&) {
      locals_.resize(scope);
      meter_.charge(kErrorCost * (1 + depth_ - depth));
      depth_ = depth;
      return {.error = std::current_exception()};
    }
  }

  /// The rule of &&, ||, all() and exists(): one `decisive` term settles it, even if others fail.
  template <typename Term>
  Value decide(bool decisive, std::size_t count, const Term& term) {
    std::exception_ptr firstError;
    for (std::size_t i = 0; i < count; ++i) {
      const Outcome outcome = attempt([&] { return Value(term(i).asBool()); });
      if (!outcome.error && outcome.value.asBool() == decisive) return outcome.value;
      if (!firstError) firstError = outcome.error;
    }
    if (firstError) std::rethrow_exception(firstError);
    return Value(!decisive);
  }

  /// The value of `body` with one more variable in scope.
  Value valueWith(Outcome local, const Node& body) {
    locals_.push_back(std::move(local));
    Value value = valueOf(body);
    locals_.pop_back();
    return value;
  }

  Value variable(const Node& node) {
    meter_.charge(1);
    if (node.slot) {
      const Outcome& local = locals_[*node.slot];
      if (local.error) std::rethrow_exception(local.error);
      return local.value;
    }
    const auto at = variables_.find(node.name);
    if (at == variables_.end()) throw EvaluationError(quote(node.name) + " has no value");
    return at->second;
  }

  /// An element or a map's value in a literal; nothing if it is to be left out.
  std::optional<Value> item(const Node& node) {
    Value value = valueOf(node);
    if (node.op != Op::kIfPresent) return value;
    if (value.asOptional() == nullptr) return std::nullopt;
    return *value.asOptional();
  }

  Value list(const Node& node) {
    meter_.charge(kListCost + node.operands.size());
    std::vector<Value> elements;
    for (const Node& operand : node.operands) {
      if (std::optional<Value> element = item(operand)) elements.push_back(std::move(*element));
    }
    return Value::list(std::move(elements));
  }

  Value map(const Node& node) {
    meter_.charge(kMapCost + node.operands.size());
    std::vector<Value::Entry> entries;
    for (std::size_t i = 0; i < node.operands.size(); i += 2) {
      const Value key = valueOf(node.operands[i]);
      meter_.chargeTenths(key.weight());
      if (const auto value = item(node.operands[i + 1])) entries.emplace_back(key, *value);
    }
    return Value::mapOf(std::move(entries));
  }

  Value index(const Node& node) {
    const Value outer = valueOf(node.operands[0]);
    const Value key = valueOf(node.operands[1]);
    meter_.charge(1 + (key.weight() / 100));
    const bool isChained = outer.kind() == Kind::kOptional;
    const Value* container = isChained ? outer.asOptional() : &outer;
    const Value* found = container != nullptr ? lookUp(*container, key) : nullptr;
    if (node.op == Op::kHas) return Value(found != nullptr);
    if (isChained || node.isOptional) {
      return found != nullptr ? Value::optional(*found) : Value::none();
    }
    if (found == nullptr) failLookUp(node, outer, key);
    return *found;
  }

  [[noreturn]] void failLookUp(const Node& node, const Value& container, const Value& key) {
    meter_.charge(key.weight() / 10);
    const std::string path = printable(source_.excerpt(node.operands[0].range));
    const std::string shown = key.kind() == Kind::kString ? quote(key.asString()) : key.toString();
    if (container.kind() == Kind::kMap) {
      throw EvaluationError(fmt::format("no such key: {} in {}", shown, path));
    }
    if (container.kind() == Kind::kList) {
      throw EvaluationError(fmt::format("index {} is out of range: {} has {}", shown, path,
                                        counted(std::ssize(container.asList()), "element")));
    }
    throw EvaluationError(
        fmt::format("no such key: {} in {}, which is {}", shown, path, nameOf(container.kind())));
  }

  Value call(const Node& node) {
    std::vector<Value> arguments;
    arguments.reserve(node.operands.size());
    for (const Node& operand : node.operands) arguments.push_back(valueOf(operand));
    return runCall(node, arguments, meter_);
  }

  Value orElse(const Node& node) {
    const Value optional = valueOf(node.operands[0]);
    if (optional.asOptional() == nullptr) return valueOf(node.operands[1]);
    return node.op == Op::kOrValue ? *optional.asOptional() : optional;
  }

  Value mapOptional(const Node& node) {
    Value optional = valueOf(node.operands[0]);
    if (optional.asOptional() == nullptr) return optional;
    const Value result = valueWith({*optional.asOptional()}, node.operands[1]);
    return node.op == Op::kOptMap ? Value::optional(result) : result;
  }

  Value quantify(const Node& node) {
    const Value range = valueOf(node.operands[0]);
    return decide(node.op == Op::kExists, countItems(range), [&](std::size_t i) {
      meter_.charge(kIterationCost);
      return valueWith({itemAt(range, i)}, node.operands[1]);
    });
  }

  /// These macros visit every item, so any error is the result.
  Value collect(const Node& node) {
    const Value range = valueOf(node.operands[0]);
    std::vector<Value> kept;
    for (std::size_t i = 0; i < countItems(range); ++i) {
      const Value& item = itemAt(range, i);
      meter_.charge(1);
      if (!valueWith({item}, node.operands[1]).asBool()) continue;
      if (node.op == Op::kCollect) meter_.charge(kListCost);
      kept.push_back(node.op == Op::kCollect ? valueWith({item}, node.operands[2]) : item);
    }
    return node.op == Op::kCollect ? Value::list(std::move(kept)) : Value(kept.size() == 1);
  }

  const Source& source_;
  const Value::Fields& variables_;
  std::vector<Outcome> locals_;  ///< By Node::slot.
  std::size_t depth_ = 0;  ///< Of the node being evaluated, or of the one that has just thrown.
  Meter meter_;
};

}  // namespace

Value evaluate(const Node& root, const Source& source, const Value::Fields& variables) {
  return Evaluator(source, variables).valueOf(root);
}

}  // namespace gpuscale::cel
