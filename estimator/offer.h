#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "estimator/snapshot.h"

namespace gpuscale::estimator {

/// A node group, as far as a purchase cares.
struct Offer {
  std::string name;
  NodeState fresh;  ///< A new node, with its DaemonSet pods on it.
  std::int64_t size = 0;
  std::int64_t maxSize = 0;
  std::optional<double> pricePerHour;
  std::int64_t cards = 0;              ///< Physical ones, on each node.
  std::string unavailable;             ///< Why it can't grow just now, if it can't.
  bool zeroOrMax = false;              ///< It grows to its maxSize or not at all.
  std::vector<std::int64_t> quotaUse;  ///< What one new node takes of each of Limits::quotas.

  /// True if a new node has room for such a pod, and lets it on.
  [[nodiscard]] bool takes(const Shape& shape) const;
};

/// A cluster-wide limit on a resource.
struct Quota {
  std::string name;       ///< As a reason shows it: "--cores-total=0:64".
  std::int64_t left = 0;  ///< Negative if the cluster is over it.
  std::string resource;   ///< For kube::formatAmount. Empty for a plain count.
};

struct Limits {
  std::int64_t nodesPerScaleUp = kNoLimit;
  std::int64_t nodesInCluster = kNoLimit;  ///< How many more the cluster may have.
  std::vector<Quota> quotas;
};

struct Purchase {
  std::size_t offer = 0;
  std::int64_t nodes = 0;

  bool operator==(const Purchase&) const = default;
};

/// Group names, each with what stops that group.
using Reasons = std::vector<std::pair<std::string, std::string>>;

/// How many more nodes like the offer's the cluster may have, whatever the group's own size.
std::int64_t roomInCluster(const Offer& offer, const Limits& limits);

/// How many nodes the offer may still get: 0 if it is unavailable, or if it is zero-or-max and
/// can't have them all. `nodesPerScaleUp` plays no part.
std::int64_t roomFor(const Offer& offer, const Limits& limits);

/// Why roomFor() is 0. Empty if it is not.
std::string whyClosed(const Offer& offer, const Limits& limits);

/// Takes `nodes` new nodes off the limits. The offer's size is the caller's to raise.
void spend(Limits& limits, const Offer& offer, std::int64_t nodes);

/// "a100: at its maxSize of 4 | t4: nvidia.com/gpu: needs 8, a node has 4".
std::string describe(const Reasons& reasons);

}  // namespace gpuscale::estimator
