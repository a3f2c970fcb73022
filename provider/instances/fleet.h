#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kwok/cluster/reconciler.h"
#include "kwok/slice_publisher.h"
#include "provider/groups/node_groups.h"
#include "provider/instances/record_store.h"
#include "provider/observer.h"

namespace gpuscale::provider {

/// What the parts of a Pool share. All of it outlives them.
struct PoolContext {
  kwok::Clock* clock;
  kwok::Cluster* cluster;
  kwok::SlicePublisher* slices;  ///< May be null if the group has no DRA devices.
  const NodeGroups* groups;
  const NodeGroup* group;
  const Observer* observer;
  FaultDice dice;
  bool isDurable = true;

  void report(FaultKind kind, std::int64_t count, std::string message,
              kube::ObjectPtr about) const {
    if (observer->onStrike)
      observer->onStrike({group->name, kind, count, std::move(message), std::move(about)});
  }
};

/// The Nodes of one group. It makes, equips, breaks and deletes them to match the group's Record,
/// and keeps nothing that a restart would lose.
class Fleet {
 public:
  Fleet(const PoolContext& context, const RecordStore& store);

  /// Tells of the Node of instance `number`; null if it is gone. Existing ones come before start().
  void onNode(std::int64_t number, kube::NodePtr node);

  /// Makes the template, and finds out whether the cluster can hold the group's devices.
  void prepare(const kwok::NodeStyle& style, kwok::Done done);
  /// Call it once the Record is open.
  void start();

  /// Has an instance brought in line with the Record.
  void mark(std::int64_t number);
  void markAll();
  /// Its boot is timed from now.
  void onRequested(std::int64_t number);

  [[nodiscard]] const kwok::NodeStyle& style() const { return style_; }
  [[nodiscard]] const kube::NodePtr& nodeTemplate() const { return template_; }
  [[nodiscard]] const std::vector<kube::SlicePtr>& templateSlices() const {
    return templateSlices_;
  }
  [[nodiscard]] const std::shared_ptr<const gpu::NodeDevices>& devices() const { return devices_; }
  /// Why the cluster can't hold the group's devices, if it can't.
  [[nodiscard]] const std::string& defect() const { return defect_; }

  [[nodiscard]] const std::map<std::int64_t, kube::NodePtr>& nodes() const { return nodes_; }
  /// The instances that are wanted and have no Node, and the reverse.
  [[nodiscard]] const std::set<std::int64_t>& absent() const { return absent_; }
  [[nodiscard]] const std::set<std::int64_t>& unwanted() const { return unwanted_; }
  /// The Nodes that were sent, and are not seen yet.
  [[nodiscard]] const std::set<std::int64_t>& creating() const { return creating_; }
  /// Why the cluster will not take the instance's Node. Empty if it has not refused.
  [[nodiscard]] std::string rejectionOf(std::int64_t number) const;

 private:
  void prepareDevices(const kwok::Done& done);
  void step(std::int64_t number, const kwok::Done& done);
  void createNode(std::int64_t number, bool hasGpus, const kwok::Done& done);
  void equip(std::int64_t number, const kube::NodePtr& node, const kwok::Done& done);
  /// False if the node is right as it is, and `done` is left to the caller.
  bool showCardHealth(std::int64_t number, const kube::NodePtr& node, bool hasFailed,
                      const kwok::Done& done);
  void finishBoot(std::int64_t number);

  const PoolContext* context_;
  const NodeGroup* group_;
  const RecordStore* store_;
  kwok::NodeStyle style_;
  kube::NodePtr template_;
  std::vector<kube::SlicePtr> templateSlices_;
  std::shared_ptr<const gpu::NodeDevices> devices_;
  std::shared_ptr<const gpu::NodeDevices> devicesLessACard_;  // Made when first needed.
  std::string defect_;
  bool isStarted_ = false;
  std::map<std::int64_t, kube::NodePtr> nodes_;
  std::set<std::int64_t> absent_;
  std::set<std::int64_t> unwanted_;
  std::set<std::int64_t> creating_;
  std::map<std::int64_t, std::string> rejections_;
  std::map<std::int64_t, Time> bootingSince_;
  kwok::Reconciler<std::int64_t> instances_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
