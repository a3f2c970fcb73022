#pragma once

#include <map>
#include <string>

#include "kube/storage.h"
#include "kwok/cluster/memory_cluster.h"

namespace gpuscale::simulator {

/// The stand-in for a provisioner of zonal disks. When a pod is bound, each of its claims that has
/// no volume gets one in the node's zone, where any later pod of that claim must go. A
/// StatefulSet's claims are made then too, and outlive it. A volume goes with its claim.
class VolumeController {
 public:
  explicit VolumeController(kwok::MemoryCluster& cluster);

 private:
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void onClaim(const kube::ObjectPtr& before, const kube::ObjectPtr& after);
  void provision(const kube::Pod& pod, const kube::PodVolume& volume);

  kwok::MemoryCluster* cluster_;
  std::map<kube::Key, std::string> volumes_;  // The names of those that name a claim, by the claim.
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
