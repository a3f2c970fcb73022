#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "estimator/room.h"
#include "kube/node.h"

namespace gpuscale::estimator {

/// A node's place in a Snapshot. It may be reused once the node and its pods are gone.
using NodeId = std::size_t;

/// Pods on a node: a bound one, or any number that a what-if has put there.
struct Resident {
  kube::PodPtr pod;
  ShapePtr shape;
  std::int64_t count = 1;
  bool imagined = false;
};

struct NodeState {
  kube::NodePtr node;  ///< Null in an unused place, and where pods name a node that is not there.
  Amounts allocatable;
  Room room;
  Amounts scored;  ///< The sums of the residents' scoredCpu and scoredMemory.
  std::vector<Resident> residents;
  bool imagined = false;  ///< Added by a what-if.
  bool hidden = false;    ///< Taken out by a what-if.

  [[nodiscard]] bool isPresent() const { return node != nullptr && !hidden; }

  void add(Resident resident);
  void removeResident(std::size_t index);
};

/// The nodes of a cluster and the pods on them, kept up to date by events.
///
/// What-ifs (addNode, place, hide) happen inside a Fork, which undoes them at a cost in proportion
/// to their number. Events must not arrive while a Fork is open.
class Snapshot {
 public:
  /// Forks nest.
  class Fork {
   public:
    explicit Fork(Snapshot& snapshot) : snapshot_(&snapshot), mark_(snapshot.undo_.size()) {}
    Fork(const Fork&) = delete;
    Fork& operator=(const Fork&) = delete;
    ~Fork() { snapshot_->rollBackTo(mark_); }

    /// Leaves what was done so far to the enclosing Fork.
    void commit() { mark_ = snapshot_->undo_.size(); }

   private:
    Snapshot* snapshot_;
    std::size_t mark_;
  };

  /// `before` is the very object that the last call gave as `after`, or null for a new one.
  /// `after` is null for one that is gone. Pods that are unbound or finished take no room.
  NodeId updateNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void updatePod(const kube::PodPtr& before, const kube::PodPtr& after);

  /// The nodes that events have touched since the last call.
  std::set<NodeId> takeChanged() { return std::exchange(changed_, {}); }

  [[nodiscard]] const std::vector<NodeState>& nodes() const { return nodes_; }
  [[nodiscard]] const NodeState& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] std::optional<NodeId> find(const std::string& name) const;

  /// The Node objects that events have brought.
  [[nodiscard]] std::int64_t nodeCount() const { return nodeCount_; }

  ShapeTable& shapes() { return shapes_; }
  [[nodiscard]] const ResourceTable& resources() const { return shapes_.resources(); }

  /// The state of `node` with nothing on it. It is not added.
  NodeState emptyState(kube::NodePtr node);

  NodeId addNode(NodeState state);
  void place(NodeId id, const Demand& pods);
  void hide(NodeId id);

 private:
  struct Undo {
    enum class Of : std::uint8_t { kAddNode, kPlace, kHide };
    Of of;
    NodeId node;
  };

  NodeId findOrAdd(const std::string& name);
  void touch(NodeId id, const std::string& name);
  void rollBackTo(std::size_t mark);

  ShapeTable shapes_;
  std::vector<NodeState> nodes_;
  std::unordered_map<std::string, NodeId> ids_;
  std::set<NodeId> unused_;
  std::set<NodeId> changed_;
  std::int64_t nodeCount_ = 0;
  std::vector<Undo> undo_;
};

}  // namespace gpuscale::estimator
