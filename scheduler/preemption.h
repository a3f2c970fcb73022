#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "kube/disruption_budget.h"
#include "scheduler/decision.h"
#include "scheduler/filter.h"
#include "scheduler/gangs.h"

namespace gpuscale::scheduler {

/// Makes room for pods by taking out pods of lower priority. Those of DaemonSets and static pods
/// stay, and no DRA device is freed.
class Preemption {
 public:
  Preemption(Context& context, Gangs& gangs) : context_(&context), gangs_(&gangs) {}

  void updatePod(const kube::PodPtr& before, const kube::PodPtr& after);
  void updateBudget(const kube::BudgetPtr& before, const kube::BudgetPtr& after);

  /// Both the pod and its scheduler allow it.
  [[nodiscard]] bool isAllowed(const estimator::Shape& shape) const;

  /// Quick tests, by resources and labels alone, of whether it could make room on one node or any.
  [[nodiscard]] bool mightHelp(const estimator::Shape& shape, estimator::NodeId id) const;
  [[nodiscard]] bool mightHelp(const estimator::Shape& shape) const;

  // These two try pods out of the snapshot by events, and put them back. So no Fork may be open,
  // and the nodes are left marked as changed. The result is empty if there is no way.

  /// As kube-scheduler does: on the node whose victims break the fewest budgets, then have the
  /// lowest priority, then are fewest, then are youngest.
  std::vector<Decision> makeRoom(const kube::PodPtr& pod, const estimator::ShapePtr& shape);
  /// For a whole quorum or not at all.
  std::vector<Decision> makeRoom(Gang& gang);

 private:
  using Pods = std::vector<kube::PodPtr>;
  struct Candidate;

  /// The least important first.
  [[nodiscard]] Pods lowerPods(std::int32_t priority,
                               std::span<const estimator::NodeId> nodes) const;
  /// Those of `pods` that the scheduler of `preemptor` may take, the most important first.
  [[nodiscard]] Pods eligible(const Pods& pods, const kube::PodSpec& preemptor) const;
  /// Moves the pods whose loss would break a budget to the front, and returns their number.
  std::int64_t putProtectedFirst(Pods& pods) const;
  [[nodiscard]] std::optional<Candidate> candidateOn(estimator::NodeId id,
                                                     const estimator::Shape& shape,
                                                     Filter& filter) const;

  Context* context_;
  Gangs* gangs_;
  std::map<kube::Key, kube::BudgetPtr> budgets_;
  std::map<std::int32_t, std::int64_t> priorities_;  // How many possible victims have each.
};

}  // namespace gpuscale::scheduler
