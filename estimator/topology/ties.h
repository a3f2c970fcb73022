#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "kube/selector.h"

namespace gpuscale::estimator {

/// Names a set of pods in a Census: those that a selector matches, that hold a port, ...
using SetId = std::uint32_t;

/// A condition on the pods of one set in the domain of the node that a pod is to go to. Host ports,
/// affinity, anti-affinity in both directions and topology spread all come down to these.
struct Rule {
  enum class Kind : std::uint8_t {
    kAvoid,  ///< There must be none.
    kJoin,   ///< There must be one, unless there is none anywhere and the pod is of the set itself.
    kSpread,  ///< There must be at most `maxSkew` more than in the emptiest domain.
  };

  Kind kind = Kind::kAvoid;
  SetId set = 0;
  std::string topologyKey;  ///< Nodes with the same value of this label are one domain.
  std::string name;         ///< For a reason: "hostPort 8080/TCP".
  bool needsKey = false;    ///< A node without that label is ruled out.
  bool isMember = false;    ///< The pod is of the set itself.
  std::int64_t maxSkew = 0;
  std::int64_t minDomains = 0;
  bool honoursAffinity = false;
  bool honoursTaints = false;
};

/// Where a volume lets its pod go.
struct VolumeNeed {
  std::string name;
  std::vector<kube::NodeSelectorTerm> nodes;  ///< Any one must match. Never empty.
};

/// What ties a pod's place to that of other pods.
struct Ties {
  std::vector<Rule> rules;
  std::vector<SetId> sets;  ///< Those that it is of.
  std::string key;          ///< The content as text.

  [[nodiscard]] bool empty() const { return rules.empty() && sets.empty(); }
  [[nodiscard]] bool has(Rule::Kind kind) const {
    return std::ranges::count(rules, kind, &Rule::kind) > 0;
  }
};

}  // namespace gpuscale::estimator
