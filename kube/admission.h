#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/warnings.h"
#include "kube/manifests.h"
#include "kube/pod.h"

namespace gpuscale::kube {

/// Fills in what a cluster would have added to objects that come from files: priorities, the
/// tolerations of a DaemonSet's pods, the conditions of nodes and bound pods, and the ReplicaSet
/// between a Deployment and its pods.
class Admission {
 public:
  explicit Admission(Warnings& warnings);

  /// The PriorityClasses among `objects` are remembered for later calls.
  void admit(Manifests& objects);

 private:
  struct Priority {
    std::int32_t value = 0;
    bool preempts = true;
  };

  void admitPodSpec(PodSpecPtr& spec, const Object& owner);

  Warnings* warnings_;
  std::map<std::string, Priority> priorities_;  // By class; "" is the default.
};

}  // namespace gpuscale::kube
