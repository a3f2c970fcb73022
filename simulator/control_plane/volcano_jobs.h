#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "kube/volcano.h"
#include "kwok/cluster/memory_cluster.h"
#include "simulator/control_plane/batch.h"

namespace gpuscale::simulator {

/// The stand-in for the controller of Volcano's Jobs. A Job gets a PodGroup at once, and its pods
/// only when that is no longer held. A Job that has ended is deleted, with all that it owns.
class VolcanoJobController {
 public:
  VolcanoJobController(kwok::Clock& clock, kwok::MemoryCluster& cluster);

 private:
  struct Run {
    std::map<std::string, kube::PodPtr> active;                           // By name.
    std::map<std::string, std::set<std::string>, std::less<>> succeeded;  // Pods' names, by task.
    std::set<std::string, std::less<>> disturbed;  // The tasks that have just lost a pod.
    std::int64_t restarts = 0;
    bool lacksPods = true;
  };

  void onJob(const kube::VolcanoJobPtr& before, const kube::VolcanoJobPtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);

  void sync(const kube::Key& key);
  static bool isComplete(const kube::VolcanoJob& job, Run& run);
  void restart(const kube::VolcanoJob& job, Run& run);
  void createMissingPods(const kube::VolcanoJob& job, Run& run);
  void deleteDependents(const kube::VolcanoJob& job, Run& run);
  void remove(const kube::Object& object);

  kwok::MemoryCluster* cluster_;
  std::map<kube::Key, Run> runs_;
  Batch<kube::Key> batch_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
