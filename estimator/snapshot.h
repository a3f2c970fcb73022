#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "estimator/journal.h"
#include "estimator/room.h"
#include "estimator/topology/census.h"
#include "estimator/topology/volume_book.h"
#include "kube/devices/slice.h"
#include "kube/node.h"

namespace gpuscale::estimator {

class DeviceBook;

/// Pods on a node: a bound one, or any number that a what-if has put there.
struct Resident {
  kube::PodPtr pod;
  ShapePtr shape;
  std::int64_t count = 1;
  bool imagined = false;
  Grants grants;  ///< The devices that the what-if gave them.
  bool isTerminating =
      false;  ///< As the pod is. NodeState::add sets it, to spare readers the look.
};

struct NodeState {
  kube::NodePtr node;  ///< Null in an unused place, and where pods name a node that is not there.
  bool imagined = false;  ///< Added by a what-if.
  bool hidden = false;    ///< Taken out by a what-if.
  Room room;
  Amounts allocatable;
  Amounts scored;  ///< The sums of the residents' scoredCpu and scoredMemory.
  std::vector<Resident> residents;

  [[nodiscard]] bool isPresent() const { return node != nullptr && !hidden; }

  /// Both leave the devices as they are.
  void add(Resident resident);
  void removeResident(std::size_t index);
};

/// The nodes of a cluster, the pods on them and their devices, kept up to date by events.
///
/// What-ifs (addNode, place, equip, hide) happen inside a Fork, which undoes them at a cost in
/// proportion to their number. Events must not arrive while a Fork is open.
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

  /// Where the pods of a shared claim can go when its devices are on no known node.
  static constexpr NodeId kNowhere = std::numeric_limits<NodeId>::max();

  Snapshot();
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  /// `before` is the very object that the last call gave as `after`, or null for a new one.
  /// `after` is null for one that is gone. Pods that are unbound or finished take no room.
  NodeId updateNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void updatePod(const kube::PodPtr& before, const kube::PodPtr& after);

  /// For the kinds of kube::kDeviceKinds.
  void updateDevices(const kube::ObjectPtr& before, const kube::ObjectPtr& after);

  /// For the kinds of kube::kStorageKinds.
  void updateStorage(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
    volumes_.update(before, after);
  }

  /// In order, each once.
  struct Changes {
    std::vector<NodeId> filled;  ///< Pods have come to these, or changed in place.
    std::vector<NodeId> others;  ///< Anything else has happened to these. Some may be in both.
  };

  /// The nodes that events have touched since the last call.
  Changes takeChanged();

  /// The nodes that the open Forks have changed. One may come more than once.
  [[nodiscard]] std::vector<NodeId> changedByWhatIfs() const;

  Journal& journal() { return journal_; }

  /// For searches among all nodes that are present and not cordoned.
  Sieve& sieveOf(const Shape& shape) { return sieves_.of(shape.id, journal_); }

  [[nodiscard]] const std::vector<NodeState>& nodes() const { return nodes_; }
  [[nodiscard]] const NodeState& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] std::optional<NodeId> find(const std::string& name) const;

  /// The Node objects that events have brought.
  [[nodiscard]] std::int64_t nodeCount() const { return nodeCount_; }

  ShapeTable& shapes() { return shapes_; }
  [[nodiscard]] const ResourceTable& resources() const { return shapes_.resources(); }

  [[nodiscard]] const DeviceBook& devices() const { return *devices_; }

  [[nodiscard]] const Census& census() const { return census_; }
  [[nodiscard]] const VolumeBook& volumes() const { return volumes_; }

  /// From now on, shapeOf() leaves Volcano's cards to the node's sums, as cluster-autoscaler does.
  void ignoreSingleCards() { ignoresSingleCards_ = true; }

  /// With its claims, volumes and ties as they are now. A pod's ties can change once another pod's
  /// rules are known, which Census::version tells.
  ShapePtr shapeOf(const kube::Pod& pod);

  /// The one node that pods of `shape` can go to, because a claim that they share is in use there.
  [[nodiscard]] std::optional<NodeId> homeOf(const Shape& shape) const;
  /// For Demand::obstacle.
  [[nodiscard]] std::string obstacleTo(const Shape& shape) const;

  /// True if it has been given its devices. It may not be bound yet.
  [[nodiscard]] bool hasDevices(const kube::Pod& pod) const;
  /// True for a bound pod that needs devices and has none, as no scheduler has placed it.
  bool lacksDevices(const kube::Pod& pod);

  /// The state of `node` with nothing on it. It is not added.
  NodeState emptyState(kube::NodePtr node, std::span<const kube::SlicePtr> slices = {});

  NodeId addNode(NodeState state);
  /// The result holds until the next change. `cards` is as for Room::takeDevices.
  const Grants& place(NodeId id, const Demand& pods, std::span<const std::uint32_t> cards = {});
  /// Gives devices alone to one pod that is on the node already. Empty if it can't have them.
  std::optional<Grants> equip(NodeId id, const ShapePtr& shape);
  void hide(NodeId id);

 private:
  struct Undo {
    enum class Of : std::uint8_t { kAddNode, kPlace, kEquip, kHide };
    Of of;
    NodeId node;
    ShapePtr shape;
    DeviceRoomPtr devices;
    CardRoomPtr cards;
  };

  bool renewResident(const kube::PodPtr& before, const kube::PodPtr& after);
  ShapePtr residentShapeOf(const kube::Pod& pod);
  void countResidents(NodeId id, std::int64_t sign);
  NodeId findOrAdd(const std::string& name);
  void touch(NodeId id, const std::string& name);
  void recordTaking(Undo::Of of, NodeId id, const ShapePtr& shape);
  void undoTaking(const Undo& undo);
  [[nodiscard]] std::optional<NodeId> homeOf(const kube::Key& claim) const;
  void rollBackTo(std::size_t mark);

  ShapeTable shapes_;
  std::vector<NodeState> nodes_;
  absl::flat_hash_map<std::string, NodeId> ids_;
  std::set<NodeId> unused_;
  NodeSet filled_;
  NodeSet changed_;
  Journal journal_;
  Sieves sieves_;
  std::int64_t nodeCount_ = 0;
  std::unique_ptr<DeviceBook> devices_;
  Census census_;
  VolumeBook volumes_;
  bool ignoresSingleCards_ = false;
  std::map<kube::Key, std::vector<NodeId>>
      imaginedHomes_;  // Of shared claims. The last one counts.
  std::vector<Undo> undo_;
};

}  // namespace gpuscale::estimator
