#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "estimator/snapshot.h"

namespace gpuscale::estimator {

/// Some pods of one shape on one node.
struct Share {
  std::size_t node = 0;
  std::int64_t count = 0;
  Grants grants;
};

/// cluster-autoscaler's search for a node. It resumes after its last match, and so deals pods out
/// like cards: one to each node that has room, round after round.
///
/// The rounds are worked out, not played, so the cost does not grow with the number of pods.
class RoundRobin {
 public:
  /// Deals up to `count` pods to nodes 0 to `nodes - 1`, each of which can take `capacityOf(node)`.
  template <typename CapacityOf>
  std::vector<Share> deal(std::int64_t count, std::size_t nodes, const CapacityOf& capacityOf) {
    std::vector<Share> shares;
    std::size_t node = next_ < nodes ? next_ : 0;
    for (std::size_t seen = 0; seen < nodes && std::ssize(shares) < count; ++seen) {
      if (const std::int64_t capacity = capacityOf(node); capacity > 0) {
        shares.push_back({node, std::min(capacity, count)});
      }
      if (++node == nodes) node = 0;
    }
    if (!shares.empty()) next_ = trimTo(count, shares) + 1;
    return shares;
  }

  /// The same for pods that may share a claim. They then all go to its `home`, or else to the first
  /// node that has room.
  template <typename CapacityOf>
  std::vector<Share> deal(const Demand& pods, std::optional<std::size_t> home, std::size_t nodes,
                          const CapacityOf& capacityOf) {
    if (!pods.shape->sharesClaims) return deal(pods.count, nodes, capacityOf);
    return deal(pods.count, nodes, [&](std::size_t node) {
      const std::int64_t capacity = home.value_or(node) == node ? capacityOf(node) : 0;
      if (capacity > 0) home = node;
      return capacity;
    });
  }

  enum class Onto : std::uint8_t { kAnyNode, kRealNodes };

  /// Deals `pods` onto the uncordoned nodes of a forked snapshot, and places them there.
  std::vector<Share> place(Snapshot& snapshot, const Demand& pods, Onto onto);

 private:
  /// Turns capacities into counts that add up to at most `count`. Returns the last node dealt to.
  static std::size_t trimTo(std::int64_t count, std::vector<Share>& shares);

  std::size_t next_ = 0;
};

std::int64_t totalOf(const std::vector<Share>& shares);

}  // namespace gpuscale::estimator
