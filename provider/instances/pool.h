#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "provider/faults/injector.h"

namespace gpuscale::provider {

struct Instance {
  enum class State : std::uint8_t { kCreating, kRunning, kDeleting };

  std::string providerId;
  State state = State::kCreating;
  std::string error;  ///< Why it will get no Node, if that is known.
  bool isOutOfStock = false;
};

/// The name of the ConfigMap that holds the group's Record.
inline std::string recordNameOf(const NodeGroup& group) {
  return "gpuscale-" + group.name;
}

/// One node group at work.
///
/// A resize is one write of the group's Record, and its callback follows that write at once. Nodes
/// are then made and deleted in the background to match the Record, so a restart loses nothing.
/// A resize that breaks a rule fails with kInvalid, kRefused or kExhausted, maybe within the call,
/// and changes nothing.
class Pool {
 public:
  /// The Record is kept in the namespace `ns`.
  Pool(PoolContext context, const std::string& ns);

  /// Tells of the Node of instance `number`; null if it is gone. Existing ones come before open().
  void onNode(std::int64_t number, kube::NodePtr node);

  /// The slices of that instance are complete.
  void onPublished(std::int64_t number) { fleet_.mark(number); }

  /// Takes up the stored Record. If there is none, it keeps the Nodes that it finds, and adds more
  /// up to the initial size, with no boot delay. Ask nothing of it before this.
  void open(const kwok::NodeStyle& style, kwok::Done done);

  [[nodiscard]] const NodeGroup& group() const { return *context_.group; }
  [[nodiscard]] const kwok::NodeStyle& style() const { return fleet_.style(); }
  [[nodiscard]] const kube::NodePtr& nodeTemplate() const { return fleet_.nodeTemplate(); }
  [[nodiscard]] const std::vector<kube::SlicePtr>& templateSlices() const {
    return fleet_.templateSlices();
  }
  /// Null if the group has no DRA devices, or the cluster can't hold them.
  [[nodiscard]] const std::shared_ptr<const gpu::NodeDevices>& devices() const {
    return fleet_.devices();
  }

  /// Includes instances that are still booting, or have failed.
  [[nodiscard]] std::int64_t targetSize() const { return record().instances.size(); }
  [[nodiscard]] std::int64_t nodeCount() const { return std::ssize(fleet_.nodes()); }

  /// True if it has no instance and no Node, and none is on its way.
  [[nodiscard]] bool isEmpty() const;

  /// The instances that have no Node.
  [[nodiscard]] const std::set<std::int64_t>& unregistered() const { return fleet_.absent(); }
  [[nodiscard]] std::int64_t unregisteredCount() const { return std::ssize(unregistered()); }

  /// True for an instance that is wanted. One that is not may still have its Node for a moment.
  [[nodiscard]] bool wants(std::int64_t number) const {
    return record().instances.contains(number);
  }
  [[nodiscard]] bool hasNode(std::int64_t number) const { return fleet_.nodes().contains(number); }

  /// As Instance::error.
  [[nodiscard]] std::string errorOf(std::int64_t number) const;
  [[nodiscard]] std::vector<Instance> instances() const;

  /// `delta` is positive, and stays within maxSize.
  void increase(std::int64_t delta, kwok::Done done);

  /// Removes exactly these instances; those that are removed already do not count again. Only
  /// instances with no Node may take the group below minSize.
  void remove(const std::vector<std::string>& providerIds, kwok::Done done);

  /// Withdraws the `count` newest instances that have no Node.
  void withdraw(std::int64_t count, kwok::Done done);

  Injector& faults() { return injector_; }
  [[nodiscard]] const Injector& faults() const { return injector_; }

 private:
  using Numbers = std::vector<std::int64_t>;

  [[nodiscard]] const Record& record() const { return store_.record(); }
  void openRecord(kwok::Done done);
  Numbers addInstances(Record& record, std::int64_t count) const;

  /// Stores an edit, and then has the instances that it names brought in line.
  using Edit = std::function<kwok::Status(Record&, Numbers& touched)>;
  using Edited = std::function<void(const kwok::Status&, const Numbers& touched)>;
  void resize(Edit edit, Edited done);

  PoolContext context_;
  RecordStore store_;
  Fleet fleet_;
  Injector injector_;
};

}  // namespace gpuscale::provider
