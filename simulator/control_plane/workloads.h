#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include <absl/container/node_hash_map.h>

#include "kube/workload.h"
#include "kwok/cluster/memory_cluster.h"
#include "simulator/control_plane/batch.h"

namespace gpuscale::simulator {

/// Looks workloads up in `cluster`.
kube::FindWorkload workloadsOf(const kwok::MemoryCluster& cluster);

/// The stand-in for the controllers of Deployments, ReplicaSets, StatefulSets and Jobs, and for the
/// garbage collector. Finished pods and Jobs are deleted at once, so memory follows what is alive.
/// A workload whose pods are Volcano's to schedule gets its PodGroup here.
class WorkloadController {
 public:
  WorkloadController(kwok::Clock& clock, kwok::MemoryCluster& cluster);

 private:
  /// What one workload owns.
  struct Owned {
    std::map<std::string, kube::PodPtr> active;  // By name.
    std::int64_t ready = 0;
    std::int64_t succeeded = 0;
    std::set<std::string> replicaSets;
    std::set<std::string> outdated;  // A StatefulSet's pods of an earlier template.
  };

  void onWorkload(const kube::WorkloadPtr& before, const kube::WorkloadPtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void deleteDependents(const kube::ObjectId& id);

  void sync(const kube::ObjectId& id);
  void syncDeployment(const kube::Workload& deployment, const Owned& owned);
  void syncStatefulSet(const kube::Workload& set, const Owned& owned);
  void syncJob(const kube::Workload& job, const Owned& owned);
  void setPodCount(const kube::Workload& workload, const Owned& owned, std::int64_t wanted);
  void createPod(const kube::Workload& workload, std::string name);
  void syncPodGroup(const kube::Workload& workload);
  void removePodGroup(const kube::Workload& workload);
  void setReplicas(const kube::WorkloadPtr& set, std::int64_t replicas);
  void remove(const kube::Object& object);
  std::string generateName(const kube::Object& owner, kube::Kind kind);

  kwok::MemoryCluster* cluster_;
  absl::node_hash_map<kube::ObjectId, Owned> owned_;
  std::int64_t namesGenerated_ = 0;
  Batch<kube::ObjectId> batch_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
