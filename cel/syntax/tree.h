#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cel/library/library.h"
#include "cel/syntax/source.h"
#include "cel/value.h"

namespace gpuscale::cel {

/// What a node does. The comments list its operands.
enum class Op : std::uint8_t {
  kLiteral,
  kVariable,
  kList,         ///< elements...
  kMap,          ///< key, value, key, value...
  kIfPresent,    ///< optional. The `?x` of a list or map literal, which is left out if it is none.
  kIndex,        ///< container, key. Both a[k] and a.k, whose key is a string literal.
  kHas,          ///< container, key
  kCall,         ///< arguments..., of which a method's receiver is the first
  kAnd,          ///< two or more, so that a long chain is not a deep tree
  kOr,           ///< likewise
  kConditional,  ///< condition, then, else
  kOptionalOr,   ///< optional, another optional
  kOrValue,      ///< optional, default
  // The rest declare the variable `name` for their operands after the first.
  kBind,        ///< value, body
  kOptMap,      ///< optional, transform
  kOptFlatMap,  ///< optional, transform
  kAll,         ///< range, condition
  kExists,      ///< range, condition
  kExistsOne,   ///< range, condition
  kCollect,     ///< range, condition, transform. Both map() and filter().
};

struct Node {
  Op op = Op::kLiteral;
  Range range;               ///< All of its text.
  std::size_t position = 0;  ///< Where a message points: at its operator or name.
  std::string name;          ///< A variable, a function or an operator; the k of a.k.
  Value value;               ///< Of a kLiteral.
  std::vector<Node> operands;
  Form form = Form::kOperator;  ///< Of a kCall.
  bool isOptional = false;      ///< A kIndex written a[?k] or a.?k.
  std::size_t depth = 0;        ///< The levels below it.

  // The checker fills in the rest.
  std::optional<std::size_t> slot;         ///< Of a macro's variable: how many are in scope before.
  std::vector<const Overload*> overloads;  ///< Those that the types of the arguments allow.
  std::shared_ptr<const Regex> regex;      ///< A pattern that is a literal.
};

}  // namespace gpuscale::cel
