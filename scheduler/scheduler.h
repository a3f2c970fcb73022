#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/random.h"
#include "estimator/pending_pods.h"
#include "estimator/snapshot.h"
#include "kube/devices/claim.h"

/// The stand-in for kube-scheduler. Nothing here does I/O or reads a clock.
namespace gpuscale::scheduler {

/// Devices for one claim that had none.
struct NewAllocation {
  std::string name;                 ///< In the pod, or kube::kExtendedResourceClaim.
  std::optional<kube::Key> shared;  ///< The ResourceClaim, if it is not the pod's own.
  kube::ClaimSpecPtr spec;
  kube::Allocation allocation;
};

struct Decision {
  kube::PodPtr pod;
  std::string node;  ///< Empty if no node can take it.
  std::vector<NewAllocation> allocations;
};

/// Follows a cluster by its events, and says where its unbound pods should go: highest priority
/// first, then oldest first, each to the node with the best score. It does not preempt.
///
/// It also finds devices for pods that came bound to their nodes, as those of DaemonSets do here.
class Scheduler {
 public:
  /// `random` breaks ties between nodes.
  explicit Scheduler(Random random);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  void updateNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void updatePod(const kube::PodPtr& before, const kube::PodPtr& after);

  void updateDevices(const kube::ObjectPtr& before, const kube::ObjectPtr& after);

  [[nodiscard]] bool hasWork() const { return !waiting_.empty() || !unequipped_.empty(); }

  /// A pod that fits nowhere is reported once. The events that follow from the decisions must
  /// arrive before the next call.
  std::vector<Decision> schedule();

 private:
  /// By NodeId: whether a node's labels and taints admit one shape, once that has been asked.
  using Admissions = std::vector<std::optional<bool>>;

  std::optional<estimator::NodeId> chooseNode(const estimator::Shape& shape,
                                              Admissions& admissions);

  void equipBoundPods(std::vector<Decision>& decisions);

  Random random_;
  estimator::Snapshot snapshot_;
  estimator::PendingPods waiting_;
  estimator::PendingPods::Pods unreported_;  // The waiting pods that are not marked unschedulable.
  estimator::PendingPods::Pods unequipped_;  // Pods that came bound, and may lack devices.
  std::set<std::uint64_t> stuckShapes_;      // Those that fitted nowhere at the last call.
  estimator::NodeId nextNode_ = 0;
};

}  // namespace gpuscale::scheduler
