#include "simulator/control_plane/budgets.h"

#include "simulator/control_plane/workloads.h"

namespace gpuscale::simulator {

using kube::Kind;

BudgetController::BudgetController(kwok::Clock& clock, kwok::MemoryCluster& cluster)
    : cluster_(&cluster), batch_(clock, std::bind_front(&BudgetController::sync, this)) {
  kwok::watch<kube::PodDisruptionBudget>(cluster, Kind::kPodDisruptionBudget, lifetime_,
                                         std::bind_front(&BudgetController::onBudget, this));
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_,
                         std::bind_front(&BudgetController::onPod, this));
}

void BudgetController::onBudget(const kube::BudgetPtr& before, const kube::BudgetPtr& after) {
  if (after && before && before->selector == after->selector) {
    batch_.add(after->key());
    return;
  }
  // The answer takes its place among the events, so the count carries on from exactly there.
  cluster_->list(Kind::kPod,
                 lifetime_.guard([this, before, after](const kwok::Status&, const auto& pods) {
                   if (!after) {
                     budgets_.erase(before->key());
                     return;
                   }
                   Tracked& tracked = budgets_[after->key()] = {after};
                   for (const kube::ObjectPtr& object : pods) {
                     const kube::PodPtr pod = kube::as<kube::Pod>(object);
                     if (after->covers(*pod)) tracked.tally.count(*pod, 1);
                   }
                   batch_.add(after->key());
                 }));
}

void BudgetController::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  for (auto& [key, tracked] : budgets_) {
    for (const auto& [pod, sign] : {std::pair(before.get(), -1), {after.get(), 1}}) {
      if (pod == nullptr || !tracked.budget->covers(*pod)) continue;
      tracked.tally.count(*pod, sign);
      batch_.add(key);
    }
  }
}

void BudgetController::sync(const kube::Key& key) {
  const auto budget =
      kube::as<kube::PodDisruptionBudget>(cluster_->cached(Kind::kPodDisruptionBudget, key));
  if (!budget) return;
  const auto counted = kube::copyOf(*budget);
  counted->disruptionsAllowed = budgets_[key].tally.allowance(*budget, workloadsOf(*cluster_));
  if (counted->disruptionsAllowed == budget->disruptionsAllowed) return;
  cluster_->update(budget, counted, kwok::Cluster::Part::kStatus, kwok::ignoreReply);
}

}  // namespace gpuscale::simulator
