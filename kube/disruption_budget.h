#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "kube/count_or_percent.h"
#include "kube/workload.h"

namespace gpuscale::kube {

struct PodDisruptionBudget : Object {
  PodDisruptionBudget() : Object(Kind::kPodDisruptionBudget) {}

  std::optional<Selector> selector;  ///< With none, it covers no pod.
  std::optional<CountOrPercent> minAvailable;
  std::optional<CountOrPercent> maxUnavailable;

  /// From its status. Empty until a controller has worked it out.
  std::optional<std::int64_t> disruptionsAllowed;

  [[nodiscard]] bool covers(const Pod& pod) const;
};

using BudgetPtr = std::shared_ptr<const PodDisruptionBudget>;

/// Counts the pods that one budget covers, as Kubernetes' disruption controller does.
class BudgetTally {
 public:
  /// `sign` is 1 for a pod that comes and -1 for one that goes.
  void count(const Pod& pod, std::int64_t sign);

  /// What the budget's status should say. `find` gives a controller, or null.
  [[nodiscard]] std::int64_t allowance(const PodDisruptionBudget& budget,
                                       const FindWorkload& find) const;

 private:
  std::int64_t healthy_ = 0;
  std::int64_t ofOtherControllers_ = 0;  // Whose replicas are taken to be their pods.
  std::map<ObjectId, std::int64_t> byController_;
};

}  // namespace gpuscale::kube
