#pragma once

#include "kwok/cluster/memory_cluster.h"
#include "scheduler/scheduler.h"
#include "simulator/control_plane/claims.h"

namespace gpuscale::simulator {

/// Runs the scheduler stand-in against a cluster. It takes no time, and acts after the controllers
/// and before the autoscaler.
class Scheduling {
 public:
  Scheduling(kwok::Clock& clock, kwok::MemoryCluster& cluster, Random random,
             scheduler::Profiles profiles);

  /// Why a pod that waits does not start. Empty if it could.
  std::string explain(const kube::Pod& pod) { return scheduler_.explain(pod); }

 private:
  void wake();
  void run();
  void start(const scheduler::Decision& decision);
  void setCondition(const kube::PodPtr& pod, kube::Condition condition);

  kwok::Clock* clock_;
  kwok::MemoryCluster* cluster_;
  scheduler::Scheduler scheduler_;
  ClaimController claims_;
  kwok::Timer timer_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
