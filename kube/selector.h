#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kube/string_map.h"

namespace gpuscale::kube {

/// One test on a label.
struct Requirement {
  enum class Operator : std::uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;

  /// `value` is null for a label that is not there.
  [[nodiscard]] bool admits(const std::string* value) const;

  /// As kubectl writes it: "zone=a", "zone in (a,b)", "!spot".
  [[nodiscard]] std::string toString() const;

  bool operator==(const Requirement&) const = default;
};

/// Requirements that must all hold. With none, it matches everything.
using Selector = std::vector<Requirement>;

/// The first requirement that `labels` fail, or null.
const Requirement* firstUnmet(const Selector& selector, const StringMap& labels);

inline bool matches(const Selector& selector, const StringMap& labels) {
  return firstUnmet(selector, labels) == nullptr;
}

/// The selector that asks for each of `labels`.
Selector selectorFor(const StringMap& labels);

/// One alternative of a node affinity. An empty term matches no node.
struct NodeSelectorTerm {
  Selector labels;
  Selector name;  ///< matchFields, which know only metadata.name.

  [[nodiscard]] bool matches(const std::string& nodeName, const StringMap& nodeLabels) const;
  [[nodiscard]] std::string toString() const;

  bool operator==(const NodeSelectorTerm&) const = default;
};

}  // namespace gpuscale::kube
