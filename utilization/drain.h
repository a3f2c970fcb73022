#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "estimator/snapshot.h"
#include "kube/disruption_budget.h"
#include "kube/workload.h"
#include "utilization/blocker.h"

namespace gpuscale::utilization {

/// cluster-autoscaler's flags of the same names, with its defaults.
struct DrainOptions {
  bool skipNodesWithSystemPods = true;
  bool skipNodesWithLocalStorage = true;
  bool skipNodesWithCustomControllerPods = true;
  std::int64_t minReplicaCount = 0;
  Duration blockingSystemPodTimeout = std::chrono::hours(1);
  bool honoursOnCompletion = true;  ///< `safe-to-evict: on-completion`, which is new in 1.36.
};

/// The objects that have a say in whether a pod may be evicted.
struct Guardians {
  absl::flat_hash_map<kube::ObjectId, kube::WorkloadPtr> controllers;
  std::map<kube::Key, kube::BudgetPtr> budgets;
  /// Kinds that a dump lacks altogether. Controllers of these kinds are assumed to exist.
  std::set<kube::Kind> unlisted;

  /// Null if there is none.
  [[nodiscard]] kube::WorkloadPtr findController(const kube::ObjectId& id) const {
    const auto found = controllers.find(id);
    return found == controllers.end() ? nullptr : found->second;
  }
};

/// The disruptions that each budget has left, while removals are tried one after another.
class BudgetLedger {
 public:
  explicit BudgetLedger(const Guardians& guardians) : guardians_(&guardians) {}

  [[nodiscard]] std::vector<const kube::PodDisruptionBudget*> covering(const kube::Pod& pod) const;
  [[nodiscard]] std::int64_t left(const kube::PodDisruptionBudget& budget) const;

  /// Counts these pods as evicted. False if that overdraws a budget.
  bool spend(const std::vector<estimator::Resident>& pods);

 private:
  const Guardians* guardians_;
  std::map<const kube::PodDisruptionBudget*, std::int64_t> spent_;
};

/// What removing a node would mean for its pods.
struct Drain {
  std::vector<estimator::Resident> toMove;  ///< With none, the node counts as empty.
  std::vector<Blocker> blockers;            ///< One for each pod that may not be evicted.
  std::vector<Blocker> awaited;             ///< One for each pod that must be let finish.
};

/// Applies cluster-autoscaler's drain rules to each pod of `node`.
Drain planDrain(const estimator::NodeState& node, const Guardians& guardians,
                const BudgetLedger& ledger, const DrainOptions& options, Time now);

}  // namespace gpuscale::utilization
