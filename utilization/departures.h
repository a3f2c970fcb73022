#pragma once

#include <set>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "estimator/snapshot.h"

namespace gpuscale::utilization {

/// Pods of one node, and the node that has room for them if theirs goes.
struct Move {
  estimator::NodeId from = 0;
  estimator::NodeId to = 0;
  estimator::Demand pods;
};

/// The nodes that were found removable in earlier loops, and the room that is promised to their
/// pods. It stands for cluster-autoscaler's hints, by which a pod is first tried on the node that
/// it was given last time. Only removal trials heed it.
class Departures {
 public:
  explicit Departures(estimator::Snapshot& snapshot) : snapshot_(&snapshot) {}

  /// `moves` are of its own pods, and of all that were promised room on it.
  void add(estimator::NodeId id, std::vector<Move> moves);
  /// Does nothing for a node that is not among them.
  void withdraw(estimator::NodeId id);

  [[nodiscard]] const std::set<estimator::NodeId>& nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Move> movesTo(estimator::NodeId id) const;

  /// False if the node, as it is now, can't take all that were promised room on it.
  [[nodiscard]] bool keepsPromises(estimator::NodeId id) const;

  /// For how many more of `pods` a node has room beside those. A node that leaves has none.
  [[nodiscard]] std::int64_t capacityOf(estimator::NodeId id, const estimator::Demand& pods) const;

  /// True if a node other than `id` has room for one of `pods`, by that measure.
  bool hasRoomBeside(estimator::NodeId id, const estimator::Demand& pods);

  /// For searches by that measure.
  estimator::Sieve& sieveOf(const estimator::Shape& shape) {
    return sieves_.of(shape.id, snapshot_->journal());
  }

 private:
  estimator::Snapshot* snapshot_;
  std::set<estimator::NodeId> nodes_;
  /// For each of them, the nodes that its pods were ever promised.
  absl::flat_hash_map<estimator::NodeId, std::vector<estimator::NodeId>> hosts_;
  std::vector<std::vector<Move>> arrivals_;  // By the node that they go to.
  estimator::Sieves sieves_;
};

}  // namespace gpuscale::utilization
