#pragma once

#include <map>

#include "kube/disruption_budget.h"
#include "kwok/cluster/memory_cluster.h"
#include "simulator/control_plane/batch.h"

namespace gpuscale::simulator {

/// The stand-in for the disruption controller: keeps each budget's disruptionsAllowed true.
class BudgetController {
 public:
  BudgetController(kwok::Clock& clock, kwok::MemoryCluster& cluster);

 private:
  struct Tracked {
    kube::BudgetPtr budget;
    kube::BudgetTally tally;
  };

  void onBudget(const kube::BudgetPtr& before, const kube::BudgetPtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void sync(const kube::Key& key);

  kwok::MemoryCluster* cluster_;
  std::map<kube::Key, Tracked> budgets_;
  Batch<kube::Key> batch_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
