#include "cel/syntax/macros.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "cel/library/unsupported.h"

namespace gpuscale::cel {
namespace {

struct Macro {
  std::string_view name;
  Form form;
  std::size_t operands;  ///< As written, with the receiver.
  Op op;
  std::string_view usage;
};

constexpr std::array<Macro, 12> kMacros = {{
    {"has", Form::kFunction, 1, Op::kHas, "has(a.field)"},
    {"cel.bind", Form::kFunction, 3, Op::kBind, "cel.bind(name, value, expression)"},
    {"all", Form::kMethod, 3, Op::kAll, "list.all(name, condition)"},
    {"exists", Form::kMethod, 3, Op::kExists, "list.exists(name, condition)"},
    {"exists_one", Form::kMethod, 3, Op::kExistsOne, "list.exists_one(name, condition)"},
    {"filter", Form::kMethod, 3, Op::kCollect, "list.filter(name, condition)"},
    {"map", Form::kMethod, 3, Op::kCollect, "list.map(name, expression)"},
    {"map", Form::kMethod, 4, Op::kCollect, "list.map(name, condition, expression)"},
    {"optMap", Form::kMethod, 3, Op::kOptMap, "optional.optMap(name, expression)"},
    {"optFlatMap", Form::kMethod, 3, Op::kOptFlatMap, "optional.optFlatMap(name, expression)"},
    {"or", Form::kMethod, 2, Op::kOptionalOr, "optional.or(optional)"},
    {"orValue", Form::kMethod, 2, Op::kOrValue, "optional.orValue(value)"},
}};

const Macro* firstMacroNamed(std::string_view name) {
  const auto* macro = std::ranges::find(kMacros, name, &Macro::name);
  return macro == kMacros.end() ? nullptr : macro;
}

void joinDottedName(Node& call) {
  if (call.form != Form::kMethod || call.operands[0].op != Op::kVariable) return;
  std::string name = call.operands[0].name + "." + call.name;
  if (overloadsOf(name).empty() && firstMacroNamed(name) == nullptr && !isUnsupported(name)) return;
  call.name = std::move(name);
  call.form = Form::kFunction;
  call.position = call.operands[0].position;
  call.operands.erase(call.operands.begin());
}

void expandHas(Node& call, const Source& source) {
  Node field = std::move(call.operands[0]);
  if (field.op != Op::kIndex || field.name.empty() || field.isOptional) {
    source.fail(field.range.begin, R"(expected has(a.field); for a key, write "key" in a)");
  }
  call.name = std::move(field.name);
  call.position = field.position;
  call.operands = std::move(field.operands);
}

/// Takes the name of the macro's variable out of its operands.
void declareVariable(Node& call, const Macro& macro, const Source& source) {
  const auto variable = call.operands.begin() + (macro.form == Form::kMethod ? 1 : 0);
  if (variable->op != Op::kVariable) {
    source.fail(variable->range.begin, fmt::format("expected a name, as in {}", macro.usage));
  }
  call.name = variable->name;
  if (macro.name == "filter") {
    std::swap(call.operands[1], call.operands[2]);  // The variable is its own transform.
  } else if (macro.name == "map" && macro.operands == 3) {
    *variable = {.range = variable->range, .value = Value(true)};  // The condition.
  } else {
    call.operands.erase(variable);
  }
}

}  // namespace

void expandMacro(Node& call, const Source& source) {
  joinDottedName(call);
  const Macro* named = firstMacroNamed(call.name);
  if (named == nullptr) return;
  const auto* macro = std::ranges::find_if(kMacros, [&](const Macro& m) {
    return m.name == call.name && m.form == call.form && m.operands == call.operands.size();
  });
  if (macro == kMacros.end()) {
    const bool isQuantifier = named->op >= Op::kAll && named->op <= Op::kExistsOne;
    if (isQuantifier && call.form == Form::kMethod && call.operands.size() == 4) {
      source.refuse(call.position, call.name + "() with two variables");
    }
    source.fail(call.position, fmt::format("expected {}", named->usage));
  }
  call.op = macro->op;
  if (macro->op == Op::kHas) expandHas(call, source);
  if (macro->op >= Op::kBind) declareVariable(call, *macro, source);
}

std::vector<std::string_view> macroNames() {
  std::vector<std::string_view> names(kMacros.size());
  std::ranges::transform(kMacros, names.begin(), &Macro::name);
  return names;
}

}  // namespace gpuscale::cel
