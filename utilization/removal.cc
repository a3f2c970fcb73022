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

bool isInFlux(const NodeState& node) {
  return std::ranges::any_of(node.residents, [](const Resident& resident) {
    return resident.imagined || resident.isTerminating;
  });
}

RemovalTrial::RemovalTrial(estimator::Snapshot& snapshot, const Guardians& guardians,
                           Departures& departures, const DrainOptions& options, Time now)
    : snapshot_(&snapshot),
      guardians_(&guardians),
      departures_(&departures),
      options_(options),
      now_(now),
      fork_(snapshot),
      ledger_(guardians) {}

Drain RemovalTrial::inspect(NodeId id) const {
  return planDrain((*snapshot_)[id], *guardians_, ledger_, options_, now_);
}

Removal RemovalTrial::tryRemoving(NodeId id, Keep keep) {
  Removal removal{inspect(id)};
  if (!removal.drain.blockers.empty()) return removal;

  std::vector<Move> wanted;
  for (const Resident& resident : removal.drain.toMove) {
    const estimator::ShapePtr shape =
        resident.imagined ? resident.shape : snapshot_->shapeOf(*resident.pod);
    if (!shape->ties.rules.empty() || shape->sharesClaims) hideDepartures();
    wanted.push_back({id, id, {shape, resident.count, resident.pod}});
  }
  std::ranges::copy(departures_->movesTo(id), std::back_inserter(wanted));

  bool stands = keep == Keep::kWhatStands && isSettled(id);
  std::vector<Move> moves;
  std::optional<estimator::Snapshot::Fork> attempt(std::in_place, *snapshot_);
  snapshot_->hide(id);
  for (const auto& [from, to, pods] : wanted) {
    const estimator::Shape& shape = *pods.shape;
    const auto shares = dealer_.place(
        *snapshot_, pods, departures_->sieveOf(shape),
        [this, &each = pods](NodeId host) { return departures_->capacityOf(host, each); });
    if (estimator::totalOf(shares) < pods.count) {
      removal.drain.blockers.push_back(
          {"NoPlaceToMove", pods.sample->key().toString(),
           shape.missingClaim.empty() ? "no node that stays can take it" : shape.missingClaim});
      return removal;
    }
    for (const estimator::Share& share : shares) {
      stands = stands && !shape.plain && share.grants.empty();
      moves.push_back({from, share.node, {pods.shape, share.count, pods.sample}});
    }
  }
  removal.stands = stands;
  if (stands) {
    attempt.reset();
    departures_->add(id, std::move(moves));
    hasHiddenDepartures_ = false;
  } else {
    attempt->commit();
    removal.isRisky = !ledger_.spend(removal.drain.toMove);
  }
  return removal;
}

/// True if the drain rules will say the same of the node until an event touches it.
bool RemovalTrial::isSettled(NodeId id) const {
  const NodeState& state = (*snapshot_)[id];
  return !isInFlux(state) && std::ranges::all_of(state.residents, [&](const Resident& resident) {
    return staysWithItsNode(*resident.pod) ||
           (options_.minReplicaCount == 0 && ledger_.covering(*resident.pod).empty());
  });
}

/// Pods that are tied to others must not count those nodes among their domains.
void RemovalTrial::hideDepartures() {
  if (std::exchange(hasHiddenDepartures_, true)) return;
  for (const NodeId id : departures_->nodes()) snapshot_->hide(id);
}

}  // namespace gpuscale::utilization
