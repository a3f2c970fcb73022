#include "cel/library/library.h"

#include <algorithm>
#include <utility>

#include "cel/library/table.h"

namespace gpuscale::cel {

Overload& Table::op(std::string_view name, Parameters parameters, const Slot& result, Run run) {
  std::vector<Type> types;
  for (const Slot& parameter : parameters) types.push_back(parameter.type);
  overloads_.push_back({name, Form::kOperator, std::move(types), result.type, run});
  return overloads_.back();
}

Overload& Table::function(std::string_view name, Parameters parameters, const Slot& result,
                          Run run) {
  Overload& overload = op(name, parameters, result, run);
  overload.form = Form::kFunction;
  return overload;
}

Overload& Table::method(std::string_view name, Parameters parameters, const Slot& result, Run run) {
  Overload& overload = op(name, parameters, result, run);
  overload.form = Form::kMethod;
  return overload;
}

std::vector<Overload> Table::finish() && {
  std::ranges::stable_sort(overloads_, {}, &Overload::name);
  return std::move(overloads_);
}

std::span<const Overload> allOverloads() {
  static const std::vector<Overload> kOverloads = [] {
    Table table;
    for (const auto add : {addOperators, addConversions, addStrings, addRegexes, addLists,
                           addOptionals, addQuantities, addSemvers}) {
      add(table);
    }
    return std::move(table).finish();
  }();
  return kOverloads;
}

std::span<const Overload> overloadsOf(std::string_view name) {
  const auto found = std::ranges::equal_range(allOverloads(), name, {}, &Overload::name);
  return {found.begin(), found.end()};
}

}  // namespace gpuscale::cel
