#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimator/tariff.h"

/// The planner behind the `best` policy. docs/planner.md tells how its parts work together.
namespace gpuscale::estimator::best {

/// A number for each demand, offer or kind of node.
using Counts = std::vector<std::int64_t>;

/// Whom a shape can't share a node with. Two shapes clash if one avoids a mark of the other.
struct Clashes {
  std::uint64_t marks = 0;
  std::uint64_t avoids = 0;

  [[nodiscard]] bool with(const Clashes& other) const {
    return ((marks & other.avoids) | (avoids & other.marks)) != 0;
  }
  Clashes operator|(const Clashes& other) const {
    return {marks | other.marks, avoids | other.avoids};
  }
};

/// What is to be planned. All that it refers to must outlive it.
struct Problem {
  Problem(const Snapshot& inCluster, std::span<const Demand> forDemands,
          std::span<const Offer> fromOffers, Limits withinLimits);

  const Snapshot* cluster;
  std::span<const Demand> demands;
  std::span<const Offer> offers;
  Limits limits;
  Tariff tariff;

  /// For each demand: whether it can go on a node depends on other nodes too. Such pods are placed
  /// node by node, and all others by patterns.
  std::vector<bool> isEntangled;
  std::vector<Clashes> clashes;  ///< For each demand that is not entangled.
};

/// Pods of one demand on one node.
struct Load {
  std::size_t demand = 0;
  std::int64_t count = 0;

  auto operator<=>(const Load&) const = default;
};

/// What one node is given, in the order in which the pods take their devices.
using Pattern = std::vector<Load>;

/// Nodes that are alike, and are given the same.
struct Lot {
  const NodeState* like = nullptr;
  std::optional<std::size_t> offer;  ///< Empty for a node of the snapshot, which is alone.
  NodeId node = 0;                   ///< That node.
  std::int64_t nodes = 1;
  Room room;  ///< What is left on each.
  Pattern loads;
};

/// A plan in the making.
struct Layout {
  /// With nothing placed, and a lot for each node of the cluster that has room for any pod.
  explicit Layout(const Problem& problem);

  /// Adds a lot of empty nodes, and returns its place.
  std::size_t buy(const Problem& problem, std::size_t offer, std::int64_t nodes);
  /// Makes a lot of its own of `nodes` nodes of one, unless that is all, and returns its place.
  std::size_t split(std::size_t lot, std::int64_t nodes);
  /// Gives `load` to each node of a lot.
  void put(const Problem& problem, std::size_t lot, Load load);

  /// How many more nodes the offer may get.
  [[nodiscard]] std::int64_t roomFor(const Problem& problem, std::size_t offer) const;
  /// More pods by priority, and then cheaper.
  [[nodiscard]] bool isBetterThan(const Problem& problem, const Layout& other) const;

  std::vector<Lot> lots;
  Counts placed;             ///< For each demand.
  Counts bought;             ///< For each offer.
  std::vector<bool> banned;  ///< For each offer.
  Limits limits;             ///< What is left of them.
};

/// True for a rule that looks no further than the node itself.
bool isLocal(const Rule& rule);

}  // namespace gpuscale::estimator::best
