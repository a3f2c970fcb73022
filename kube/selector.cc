#include "kube/selector.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::kube {

bool Requirement::admits(const std::string* value) const {
  const bool listed = value != nullptr && std::ranges::find(values, *value) != values.end();
  switch (op) {
    case Operator::kIn:
      return listed;
    case Operator::kNotIn:
      return !listed;
    case Operator::kExists:
      return value != nullptr;
    case Operator::kDoesNotExist:
      return value == nullptr;
    case Operator::kGt:
    case Operator::kLt:
      break;
  }
  if (value == nullptr || values.size() != 1 || value->find('.') != std::string::npos) return false;
  const auto actual = parseInteger(*value);
  const auto bound = parseInteger(values.front());
  return actual && bound && (op == Operator::kGt ? *actual > *bound : *actual < *bound);
}

std::string Requirement::toString() const {
  const std::string list = fmt::format("{}", fmt::join(values, ","));
  switch (op) {
    case Operator::kIn:
      return values.size() == 1 ? key + '=' + list : fmt::format("{} in ({})", key, list);
    case Operator::kNotIn:
      return fmt::format("{} notin ({})", key, list);
    case Operator::kExists:
      return key;
    case Operator::kDoesNotExist:
      return '!' + key;
    case Operator::kGt:
      return key + '>' + list;
    case Operator::kLt:
      break;
  }
  return key + '<' + list;
}

const Requirement* firstUnmet(const Selector& selector, const StringMap& labels) {
  for (const Requirement& requirement : selector) {
    if (!requirement.admits(labels.find(requirement.key))) return &requirement;
  }
  return nullptr;
}

Selector selectorFor(const StringMap& labels) {
  Selector selector;
  for (const auto& [key, value] : labels.entries()) {
    selector.push_back({key, Requirement::Operator::kIn, {value}});
  }
  return selector;
}

bool NodeSelectorTerm::matches(const std::string& nodeName, const StringMap& nodeLabels) const {
  if (labels.empty() && name.empty()) return false;
  return kube::matches(labels, nodeLabels) &&
         std::ranges::all_of(name, [&](const Requirement& r) { return r.admits(&nodeName); });
}

std::string NodeSelectorTerm::toString() const {
  std::vector<std::string> parts;
  for (const Selector* selector : {&labels, &name}) {
    for (const Requirement& requirement : *selector) parts.push_back(requirement.toString());
  }
  return parts.empty() ? "an empty term" : fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace gpuscale::kube
