#include "kube/disruption_budget.h"

#include <algorithm>

namespace gpuscale::kube {

bool PodDisruptionBudget::covers(const Pod& pod) const {
  return selector && pod.meta.ns == meta.ns && matches(*selector, pod.meta.labels);
}

void BudgetTally::count(const Pod& pod, std::int64_t sign) {
  if (pod.isActive() && pod.isReady()) healthy_ += sign;
  const std::optional<ObjectId> controller = controllerIdOf(pod);
  if (!controller) {
    unmanaged_ += sign;
    return;
  }
  byController_[*controller] += sign;
  if (byController_[*controller] == 0) byController_.erase(*controller);
}

std::int64_t BudgetTally::allowance(const PodDisruptionBudget& budget,
                                    const FindWorkload& find) const {
  std::int64_t expected = unmanaged_;
  for (const auto& [id, pods] : byController_) {
    const WorkloadPtr controller = id.kind == Kind::kDaemonSet ? nullptr : find(id);
    expected += controller ? controller->replicas : pods;
  }
  // With neither bound, Kubernetes expects no pods, and so allows nothing.
  std::int64_t needed = healthy_;
  if (budget.maxUnavailable) needed = expected - budget.maxUnavailable->roundedUp(expected);
  if (budget.minAvailable) needed = budget.minAvailable->roundedUp(expected);
  return std::max<std::int64_t>(healthy_ - std::max<std::int64_t>(needed, 0), 0);
}

}  // namespace gpuscale::kube
