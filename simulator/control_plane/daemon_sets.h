#pragma once

#include <map>
#include <set>
#include <string>

#include "kube/node.h"
#include "kube/workload.h"
#include "kwok/cluster/memory_cluster.h"
#include "simulator/control_plane/batch.h"

namespace gpuscale::simulator {

/// The stand-in for the DaemonSet controller. Its pods are overhead: each is bound to its node at
/// once, before any other pod and whether or not there is room, and all are replaced at once when
/// their template changes.
class DaemonSetController {
 public:
  DaemonSetController(kwok::Clock& clock, kwok::MemoryCluster& cluster);

 private:
  void onDaemonSet(const kube::WorkloadPtr& before, const kube::WorkloadPtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void sync(const std::string& nodeName);

  kwok::MemoryCluster* cluster_;
  std::map<kube::Key, kube::WorkloadPtr> daemonSets_;
  std::set<std::string> nodes_;
  std::map<std::string, std::map<kube::Key, kube::PodPtr>> pods_;  // By node and DaemonSet.
  Batch<std::string> batch_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
