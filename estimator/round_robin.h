#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "estimator/snapshot.h"

namespace gpuscale::estimator {

class Gate;

/// `count` pods of one shape on each of `nodes` nodes, which are numbered from `node` on.
struct Share {
  std::size_t node = 0;
  std::int64_t count = 0;
  Grants grants;  ///< The same on each node.
  std::int64_t nodes = 1;
};

std::int64_t totalOf(const std::vector<Share>& shares);

/// Deals up to `count` pods like cards, one to each node that has room, round after round. The
/// rounds are worked out, not played, so the cost does not grow with the number of pods.
///
/// The shares come with their nodes' capacities, and leave with what they are dealt. Returns the
/// one that has the last pod. If that ends in the middle of a share, the share is cut in two there.
std::size_t playRounds(std::int64_t count, std::vector<Share>& shares);

/// As capacityOf(), and zero for a cordoned node, whatever the pods tolerate.
std::int64_t openCapacityOf(const NodeState& state, const Shape& shape, std::int64_t most);

/// cluster-autoscaler's search for a node. It resumes after its last match, and so deals pods out.
class RoundRobin {
 public:
  struct Hand {
    std::int64_t count = 0;
    std::optional<std::size_t>
        home;                     ///< The one node that they can go to, if they are held to one.
    bool staysTogether = false;   ///< The first pod then makes its node the home of the rest.
    Gate* gate = nullptr;         ///< If they have rules. It is told of the pods that are dealt.
    std::size_t firstInGate = 0;  ///< The gate's number for node 0.
    Sieve* sieve = nullptr;       ///< Nodes to pass over. It is told of those that have no room.
  };
  using CapacityOf = std::function<std::int64_t(std::size_t node)>;

  /// Deals to nodes 0 to `nodes - 1`.
  std::vector<Share> deal(const Hand& hand, std::size_t nodes, const CapacityOf& capacityOf);

  /// Deals `pods` onto the uncordoned nodes of a forked snapshot, and places them there.
  std::vector<Share> place(Snapshot& snapshot, const Demand& pods);

  /// The same by another measure of room, whose every change the snapshot's Journal hears of.
  std::vector<Share> place(Snapshot& snapshot, const Demand& pods, Sieve& sieve,
                           const CapacityOf& capacityOf);

 private:
  /// Calls `use(node, capacity)` for the nodes with room, in their turn, until it returns false.
  template <typename Use>
  void visit(const Hand& hand, std::size_t nodes, const CapacityOf& capacityOf,
             const Use& use) const;
  std::vector<Share> dealOneByOne(const Hand& hand, std::size_t nodes,
                                  const CapacityOf& capacityOf);

  std::size_t next_ = 0;
};

}  // namespace gpuscale::estimator
