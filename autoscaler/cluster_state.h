#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "autoscaler/gangs.h"
#include "estimator/offer.h"
#include "estimator/pending_pods.h"
#include "kube/small_kinds.h"
#include "provider/groups/node_groups.h"
#include "utilization/drain.h"

namespace gpuscale::autoscaler {

inline constexpr const char* kScaleUpDelayAnnotation =
    "cluster-autoscaler.kubernetes.io/pod-scale-up-delay";

/// A cluster as an autoscaler sees it, kept up to date by events. Files are read into one too.
class ClusterState {
 public:
  using PriorityMaps = std::map<std::string, std::shared_ptr<const kube::ConfigMap>>;

  /// Pods with a priority below `expendableCutoff` take no room, and ask for none.
  explicit ClusterState(std::int64_t expendableCutoff);
  ClusterState(const ClusterState&) = delete;
  ClusterState& operator=(const ClusterState&) = delete;

  /// Takes an event of any kind, as a kwok::Watcher does.
  void apply(const kube::ObjectPtr& before, const kube::ObjectPtr& after);

  estimator::Snapshot& snapshot() { return snapshot_; }
  utilization::Guardians& guardians() { return guardians_; }
  GangBook& gangs() { return gangs_; }

  /// The pods that a scheduler has given up on, but for those of DaemonSets.
  estimator::PendingPods& unschedulable() { return unschedulable_; }

  /// True if any of them has the kScaleUpDelayAnnotation.
  [[nodiscard]] bool hasDelayedPods() const { return delayedPods_ > 0; }

  /// The priority expander's ConfigMaps, by namespace.
  [[nodiscard]] const PriorityMaps& priorityMaps() const { return priorityMaps_; }

  [[nodiscard]] bool isExpendable(const kube::PodSpec& spec) const;

  /// A pod for each DaemonSet that would run on `node`.
  [[nodiscard]] std::vector<kube::PodPtr> daemonSetPodsFor(const kube::Node& node) const;

  /// `group`, one of `groups`, at its present `size`. Its new nodes look like `node` with `slices`.
  estimator::Offer offerOf(const provider::NodeGroups& groups, const provider::NodeGroup& group,
                           const kube::NodePtr& node, std::span<const kube::SlicePtr> slices,
                           std::int64_t size);

 private:
  void applyPod(const kube::PodPtr& before, const kube::PodPtr& after);

  std::int64_t expendableCutoff_;
  estimator::Snapshot snapshot_;
  estimator::PendingPods unschedulable_;
  std::int64_t delayedPods_ = 0;
  utilization::Guardians guardians_;
  std::map<kube::Key, kube::WorkloadPtr> daemonSets_;
  GangBook gangs_;
  PriorityMaps priorityMaps_;
};

}  // namespace gpuscale::autoscaler
