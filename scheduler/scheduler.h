#pragma once

#include <cstdint>
#include <optional>
#include <queue>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "scheduler/decision.h"
#include "scheduler/gangs.h"
#include "scheduler/preemption.h"

/// The stand-in for kube-scheduler and Volcano. Nothing here does I/O or reads a clock.
namespace gpuscale::scheduler {

class Placer;

/// Follows a cluster by its events, and says where its unbound pods should go: highest priority
/// first, then oldest first, each to the node that its own scheduler scores best. A gang's quorum
/// goes as one.
///
/// It also finds devices for pods that came bound to their nodes, as those of DaemonSets do here.
class Scheduler {
 public:
  /// `random` breaks ties between nodes.
  explicit Scheduler(Random random, Profiles profiles = {});
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// The kinds whose events it needs.
  static std::vector<kube::Kind> kinds();

  /// `before` is the very object that the last call gave as `after`, or null for a new one.
  /// `after` is null for one that is gone. Other kinds are passed over.
  void update(const kube::ObjectPtr& before, const kube::ObjectPtr& after);

  [[nodiscard]] bool hasWork() const {
    return !waiting_.empty() || !gangs_.waiting().empty() || !unequipped_.empty();
  }

  /// One round. A pod that can't start is reported once. The events that follow from the decisions
  /// must arrive before the next call, which goes on where a preemption has ended the round early.
  std::vector<Decision> schedule();

  /// Why a pod that waits does not start. Empty if it could.
  std::string explain(const kube::Pod& pod);

 private:
  using Batch = estimator::PendingPods::Batch;

  /// The next pod of one batch, or a gang that lacks its quorum.
  struct Turn {
    const Batch* batch = nullptr;
    estimator::PendingPods::Pods::const_iterator pod;
    Gang* gang = nullptr;
    bool isSurplus = false;  // It is of a gang that has its quorum.

    /// "Comes later", as std::priority_queue wants it.
    bool operator<(const Turn& other) const;
  };
  using Queue = std::priority_queue<Turn>;

  void updatePod(const kube::PodPtr& before, const kube::PodPtr& after);

  /// Leaves out what was stuck, unless a change gives it a chance.
  Queue lineUp();
  [[nodiscard]] bool hasNewChance(const estimator::Shape& shape,
                                  const estimator::Snapshot::Changes& changed) const;

  /// Stops at the first turn that preemption might help, and returns it.
  std::optional<Turn> placeInOrder(Queue& queue, std::vector<Decision>& decisions);
  void equipBoundPods(Placer& placer, std::vector<Decision>& decisions);
  [[nodiscard]] bool mightPreempt(const Turn& turn) const;
  void markStuck(const Turn& turn);

  std::string explainGang(const kube::Key& key, Gang& gang);

  Context context_;
  Gangs gangs_;
  Preemption preemption_;
  estimator::PendingPods waiting_;           // Those of no gang.
  estimator::PendingPods::Pods unreported_;  // The waiting pods that are not marked unschedulable.
  estimator::PendingPods::Pods unequipped_;  // Pods that came bound, and may lack devices.
  absl::flat_hash_set<std::uint64_t> stuckShapes_;  // Those that fitted nowhere at the last call.
};

}  // namespace gpuscale::scheduler
