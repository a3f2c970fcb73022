#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "estimator/packer.h"
#include "estimator/policy.h"

namespace gpuscale::estimator {

/// A node group, as far as a purchase cares.
struct Offer {
  std::string name;
  NodeState fresh;  ///< A new node, with its DaemonSet pods on it.
  std::int64_t size = 0;
  std::int64_t maxSize = 0;
  std::optional<double> pricePerHour;
  std::int64_t cards = 0;   ///< Physical ones, on each node.
  std::string unavailable;  ///< Why it can't grow just now, if it can't.
};

struct Limits {
  std::int64_t nodesPerScaleUp = kNoLimit;
  std::int64_t nodesInCluster = kNoLimit;  ///< How many more the cluster may have.
};

/// Growing one group.
struct Option {
  std::size_t offer = 0;
  Packing packing;
};

/// Group names, each with what stops that group.
using Reasons = std::vector<std::pair<std::string, std::string>>;

struct Decision {
  std::optional<Option> chosen;  ///< Empty if no group can take any pod.
  Reasons outbid;                ///< The groups that could have, and why each lost.
};

/// One scale-up decision: packs the pods for each group, and chooses one of the groups.
Decision decideScaleUp(const Snapshot& cluster, std::span<const Demand> demands,
                       std::span<const Offer> offers, const Limits& limits, Policy policy,
                       Random& random);

/// Why each group does not grow for these pods. A group that could is left out.
Reasons explainRefusal(const Demand& pods, std::span<const Offer> offers, const Limits& limits,
                       const ResourceTable& resources);

}  // namespace gpuscale::estimator
