#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "estimator/snapshot.h"
#include "kube/devices/claim.h"
#include "kube/workload.h"
#include "kwok/cluster/cluster.h"
#include "provider/groups/node_groups.h"
#include "simulator/result/level.h"

namespace gpuscale::simulator {

/// Counts, from watch events, the physical cards that a cluster has and how much of them pods hold.
/// A time slice, a MIG instance, a vGPU or a share of a device counts as its part of a card.
class GpuMeter {
 public:
  /// `groups` must outlive it.
  GpuMeter(kwok::Clock& clock, kwok::Cluster& cluster, const provider::NodeGroups& groups);

  [[nodiscard]] double provisionedHours(Time end) const;
  [[nodiscard]] double allocatedHours(Time end) const;
  [[nodiscard]] Series provisioned(Time end) const;
  [[nodiscard]] Series allocated(Time end) const;

 private:
  /// A level, and the part of it that each object accounts for.
  struct Account {
    Level level;
    absl::flat_hash_map<kube::ObjectId, std::int64_t> parts;
  };

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void onSlice(const kube::SlicePtr& before, const kube::SlicePtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void onClaim(const kube::ClaimPtr& before, const kube::ClaimPtr& after);
  [[nodiscard]] const provider::NodeGroup* groupOf(const kube::Node& node) const;
  [[nodiscard]] double cardsHeldBy(const kube::AllocatedDevice& device) const;
  const kube::ResourceList& extendedRequestsOf(const kube::PodSpecPtr& spec);
  void recountShared(const std::string& nodeName);
  /// Makes `cards` the part that `id` accounts for.
  void account(const kube::ObjectId& id, double cards, Account& into);

  kwok::Clock* clock_;
  kwok::Cluster* cluster_;
  const provider::NodeGroups* groups_;
  std::map<kube::PoolId, std::vector<kube::SlicePtr>> slices_;
  // The nodes whose cards Volcano shares out, and their pods. These are counted card by card.
  estimator::Snapshot shared_;
  std::map<kube::Key, kube::PodPtr> sharers_;
  absl::flat_hash_map<kube::PodSpecPtr, kube::ResourceList> extendedRequests_;  // Of recent specs.
  Account provisioned_;
  Account allocated_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
