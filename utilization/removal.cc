#include "utilization/removal.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "gpu/accelerators.h"

namespace gpuscale::utilization {

using estimator::NodeId;
using estimator::NodeState;
using estimator::Resident;

bool ClusterRules::countsAsReady(const kube::Node& node) const {
  const auto isStartupTaint = [](const kube::Taint& taint) {
    return taint.key.starts_with("startup-taint.cluster-autoscaler.kubernetes.io/");
  };
  return node.isReady() && std::ranges::none_of(node.taints, isStartupTaint) &&
         (!node.meta.labels.contains(gpuLabel) || gpu::autoscalerGpuIn(node.allocatable));
}

std::vector<Blocker> checkEligibility(const NodeState& node, const Usage& usage,
                                      const GroupRules& group, const ClusterRules& rules) {
  constexpr const char* kDisabled = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
  const std::string& name = node.node->meta.name;
  std::vector<Blocker> blockers;
  if (node.node->meta.annotations.get(kDisabled) == "true") {
    blockers.push_back(
        {"ScaleDownDisabled", name, fmt::format("it is annotated {}=true", kDisabled)});
  }
  if (!rules.removesUnreadyNodes && !rules.countsAsReady(*node.node)) {
    blockers.push_back(
        {"Unready", name, "it is not ready, and --scale-down-unready-enabled is off"});
  }
  const double threshold = group.thresholdFor(usage);
  if (!usage.deciding) {
    blockers.push_back({"NoUtilization", name, usage.problem});
  } else if (usage.deciding->share > threshold) {
    blockers.push_back(
        {"NotUnderutilized", name,
         fmt::format("{} is at {}, above the threshold of {}", usage.deciding->resource,
                     formatNumber(usage.deciding->share, 3), formatNumber(threshold, 3))});
  }
  return blockers;
}

Blocker atMinSize(const std::string& group, std::int64_t minSize) {
  return {"MinSize", group, fmt::format("the group would fall below its minSize of {}", minSize)};
}

bool isEmpty(const NodeState& node) {
  return std::ranges::all_of(
      node.residents, [](const Resident& resident) { return staysWithItsNode(*resident.pod); });
}

RemovalTrial::RemovalTrial(estimator::Snapshot& snapshot, const Guardians& guardians,
                           const DrainOptions& options, Time now)
    : snapshot_(&snapshot),
      guardians_(&guardians),
      options_(options),
      now_(now),
      fork_(snapshot),
      ledger_(guardians) {}

Drain RemovalTrial::inspect(NodeId id) const {
  return planDrain((*snapshot_)[id], *guardians_, ledger_, options_, now_);
}

Removal RemovalTrial::tryRemoving(NodeId id) {
  Removal removal{inspect(id)};
  if (!removal.drain.blockers.empty()) return removal;

  estimator::Snapshot::Fork attempt(*snapshot_);
  snapshot_->hide(id);
  for (const Resident& resident : removal.drain.toMove) {
    const estimator::ShapePtr shape =
        resident.imagined ? resident.shape : snapshot_->shapeOf(*resident.pod);
    const auto shares = dealer_.place(*snapshot_, {shape, resident.count, resident.pod},
                                      estimator::RoundRobin::Onto::kRealNodes);
    if (estimator::totalOf(shares) == resident.count) continue;
    removal.drain.blockers.push_back(
        {"NoPlaceToMove", resident.pod->key().toString(),
         shape->missingClaim.empty() ? "no node that stays can take it" : shape->missingClaim});
    return removal;
  }
  attempt.commit();
  removal.isRisky = !ledger_.spend(removal.drain.toMove);
  return removal;
}

}  // namespace gpuscale::utilization
