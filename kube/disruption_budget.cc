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
    if (pod.controller() != nullptr) ofOtherControllers_ += sign;
    return;
  }
  byController_[*controller] += sign;
  if (byController_[*controller] == 0) byController_.erase(*controller);
}

std::int64_t BudgetTally::allowance(const PodDisruptionBudget& budget,
                                    const FindWorkload& find) const {
  const auto beyond = [&](std::int64_t needed) {
    return std::max<std::int64_t>(healthy_ - std::max<std::int64_t>(needed, 0), 0);
  };
  if (budget.minAvailable && !budget.minAvailable->isPercent)
    return beyond(budget.minAvailable->number);

  // The other bounds go by the controllers' replicas, to which a bare pod adds nothing.
  std::int64_t expected = ofOtherControllers_;
  for (const auto& [id, pods] : byController_) {
    // These have no `scale` to read, and Kubernetes then allows nothing.
    if (id.kind == Kind::kJob || id.kind == Kind::kDaemonSet) return 0;
    const WorkloadPtr controller = find(id);
    expected += controller ? controller->replicas : pods;
  }
  if (expected == 0) return 0;
  if (budget.maxUnavailable) return beyond(expected - budget.maxUnavailable->roundedUp(expected));
  return budget.minAvailable ? beyond(budget.minAvailable->roundedUp(expected)) : 0;
}

}  // namespace gpuscale::kube
