#pragma once

#include <cstdint>
#include <map>
#include <optional>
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
  void admitPodSpec(PodSpecPtr& spec, const Object& owner);

  Warnings* warnings_;
  std::map<std::string, std::int32_t> priorities_;  // By class; "" is the default.
  std::optional<std::int32_t> firstPrioritySeen_;
};

}  // namespace gpuscale::kube
