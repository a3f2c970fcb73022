#include "utilization/removal.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "gpu/accelerators.h"

namespace gpuscale::utilization {

using estimator::NodeId;
using estimator::NodeState;
using estimator::Resident;

namespace {

bool needsOnlyRoom(const Move& move) {
  return move.pods.shape->plain == nullptr;
}

}  // namespace

Blocker Shortage::blocker() const {
  const estimator::Demand& pods = wanted[stuck].pods;
  const std::string& missingClaim = pods.shape->missingClaim;
  return {"NoPlaceToMove", pods.sample->key().toString(),
          missingClaim.empty() ? "no node that stays can take it" : missingClaim};
}

bool ClusterRules::countsAsReady(const kube::Node& node) const {
  const auto isStartupTaint = [](const kube::Taint& taint) {
    return taint.key.starts_with("startup-taint.cluster-autoscaler.kubernetes.io/") ||
           taint.key.starts_with("ignore-taint.cluster-autoscaler.kubernetes.io/");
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
  if (!usage.deciding) {
    blockers.push_back({"NoUtilization", name, usage.problem});
  } else if (group.isTooFull(usage)) {
    blockers.push_back(
        {"NotUnderutilized", name,
         fmt::format("{} is at {}, above the threshold of {}", usage.deciding->resource,
                     formatNumber(usage.deciding->share, 3),
                     formatNumber(group.thresholdFor(usage), 3))});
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
  const bool movesOnlyItsOwn = departures_->movesTo(id).empty();
  std::ranges::copy(departures_->movesTo(id), std::back_inserter(wanted));

  std::optional<estimator::Snapshot::Fork> attempt(std::in_place, *snapshot_);
  Seating seating = seat(id, wanted);
  if (seating.stuck) {
    Shortage shortage{std::move(wanted), *seating.stuck};
    removal.drain.blockers.push_back(shortage.blocker());
    if (movesOnlyItsOwn && std::ranges::all_of(shortage.wanted, needsOnlyRoom))
      removal.shortage = std::move(shortage);
    return removal;
  }
  removal.stands = keep == Keep::kWhatStands && seating.takesOnlyRoom && isSettled(id);
  if (removal.stands) {
    attempt.reset();
    departures_->add(id, std::move(seating.moves));
    hasHiddenDepartures_ = false;
  } else {
    attempt->commit();
    removal.isRisky = !ledger_.spend(removal.drain.toMove);
  }
  return removal;
}

bool RemovalTrial::isStillShort(NodeId id, Shortage& shortage) {
  if (!departures_->hasRoomBeside(id, shortage.wanted[shortage.stuck].pods)) return true;
  const estimator::Snapshot::Fork attempt(*snapshot_);
  const estimator::RoundRobin before = dealer_;
  const std::optional<std::size_t> stuck = seat(id, shortage.wanted).stuck;
  if (!stuck) dealer_ = before;  // The trial that follows then finds the same room.
  shortage.stuck = stuck.value_or(0);
  return stuck.has_value();
}

/// Hides the node and places the pods, in the caller's Fork.
RemovalTrial::Seating RemovalTrial::seat(NodeId id, std::span<const Move> wanted) {
  // Most trials fail, and most of those for a pod that has no room even if it comes first.
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (needsOnlyRoom(wanted[i]) && !departures_->hasRoomBeside(id, wanted[i].pods))
      return {.stuck = i};
  }
  Seating seating;
  snapshot_->hide(id);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const estimator::Demand& pods = wanted[i].pods;
    const auto shares =
        dealer_.place(*snapshot_, pods, departures_->sieveOf(*pods.shape),
                      [&](NodeId host) { return departures_->capacityOf(host, pods); });
    if (estimator::totalOf(shares) < pods.count) return {.stuck = i};
    for (const estimator::Share& share : shares) {
      if (!needsOnlyRoom(wanted[i]) || !share.grants.empty()) seating.takesOnlyRoom = false;
      seating.moves.push_back({wanted[i].from, share.node, {pods.shape, share.count, pods.sample}});
    }
  }
  return seating;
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
