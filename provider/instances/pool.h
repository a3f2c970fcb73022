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

namespace gpuscale::provider {

struct Instance {
  enum class State : std::uint8_t { kCreating, kRunning, kDeleting };

  std::string providerId;
  State state = State::kCreating;
  std::string error;  ///< Why the cluster will not take its Node, if it won't.
};

/// One node group at work.
///
/// A resize is one write of the group's Record, and its callback follows that write at once. Nodes
/// are then made and deleted in the background to match the Record, so a restart loses nothing.
/// A resize that breaks a rule fails with kInvalid or kRefused, maybe within the call, and changes
/// nothing.
class Pool {
 public:
  /// `group` and `slices` must outlive it; `slices` may be null if the group has no DRA devices.
  /// The Record is kept in the namespace `ns`.
  Pool(kwok::Clock& clock, kwok::Cluster& cluster, kwok::SlicePublisher* slices,
       const NodeGroup& group, const std::string& ns);

  /// Tells of the Node of instance `number`; null if it is gone. Existing ones come before open().
  void onNode(std::int64_t number, kube::NodePtr node);

  /// The slices of that instance are complete.
  void onPublished(std::int64_t number) { instances_.mark(number); }

  /// Takes up the stored Record. If there is none, it keeps the Nodes that it finds, and adds more
  /// up to the initial size, with no boot delay. Ask nothing of it before this.
  void open(const kwok::NodeStyle& style, kwok::Done done);

  [[nodiscard]] const NodeGroup& group() const { return *group_; }
  [[nodiscard]] const kwok::NodeStyle& style() const { return style_; }
  [[nodiscard]] const kube::NodePtr& nodeTemplate() const { return template_; }
  [[nodiscard]] const std::vector<kube::SlicePtr>& templateSlices() const {
    return templateSlices_;
  }
  /// Null if the group has no DRA devices, or the cluster can't hold them.
  [[nodiscard]] const std::shared_ptr<const gpu::NodeDevices>& devices() const { return devices_; }

  /// Includes instances that are still booting.
  [[nodiscard]] std::int64_t targetSize() const { return record().instances.size(); }

  /// The instances that have no Node yet.
  [[nodiscard]] std::int64_t unregisteredCount() const;

  /// True for an instance that is wanted. One that is not may still have its Node for a moment.
  [[nodiscard]] bool wants(std::int64_t number) const {
    return record().instances.contains(number);
  }
  [[nodiscard]] bool hasNode(std::int64_t number) const { return nodes_.contains(number); }

  [[nodiscard]] std::vector<Instance> instances() const;

  /// `delta` is positive, and stays within maxSize.
  void increase(std::int64_t delta, kwok::Done done);

  /// Removes exactly these instances; those that are removed already do not count again. Only
  /// instances with no Node may take the group below minSize.
  void remove(const std::vector<std::string>& providerIds, kwok::Done done);

  /// Withdraws the `count` newest instances that have no Node.
  void withdraw(std::int64_t count, kwok::Done done);

 private:
  [[nodiscard]] const Record& record() const { return store_.record(); }
  void prepareDevices(const kwok::Done& done);
  void openRecord(kwok::Done done);
  std::vector<std::int64_t> addInstances(Record& record, std::int64_t count) const;

  /// Stores an edit, and then has the instances that it names brought in line.
  using Edit = std::function<kwok::Status(Record&, std::vector<std::int64_t>& touched)>;
  void resize(Edit edit, kwok::Done done);
  void mark(std::int64_t number);
  void markAll();

  void step(std::int64_t number, const kwok::Done& done);
  void equip(const kube::NodePtr& node, const kwok::Done& done);
  void createNode(std::int64_t number, bool hasGpus, const kwok::Done& done);

  kwok::Clock* clock_;
  kwok::Cluster* cluster_;
  kwok::SlicePublisher* slices_;
  const NodeGroup* group_;
  kwok::NodeStyle style_;
  kube::NodePtr template_;
  std::vector<kube::SlicePtr> templateSlices_;
  std::shared_ptr<const gpu::NodeDevices> devices_;
  std::string defect_;  // Why the cluster can't hold the group's devices, if it can't.
  RecordStore store_;
  bool isOpen_ = false;
  std::map<std::int64_t, kube::NodePtr> nodes_;
  std::set<std::int64_t> unwanted_;  // The Nodes that are to be deleted.
  std::set<std::int64_t> creating_;  // Nodes that were sent, and not seen yet.
  std::map<std::int64_t, std::string> errors_;
  kwok::Reconciler<std::int64_t> instances_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
