#pragma once

#include <cstdint>

#include "kwok/cluster/memory_cluster.h"
#include "scheduler/decision.h"

namespace gpuscale::simulator {

/// The stand-in for all that writes ResourceClaims. A pod's own claims are made, already allocated,
/// when it is bound, and go when it ends. A shared claim is freed when its last pod ends.
class ClaimController {
 public:
  explicit ClaimController(kwok::MemoryCluster& cluster);

  /// Records the devices that the scheduler has found for a pod.
  void record(const scheduler::Decision& decision);

 private:
  void createOwn(const scheduler::NewAllocation& allocation, kube::Pod& pod);
  void reserveShared(const kube::Key& key, const scheduler::Decision& decision);
  void release(const kube::Pod& pod);

  kwok::MemoryCluster* cluster_;
  std::uint64_t namesGenerated_ = 0;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
