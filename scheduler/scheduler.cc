#include "scheduler/scheduler.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "estimator/filters.h"
#include "scheduler/cards.h"
#include "scheduler/explain.h"
#include "scheduler/placer.h"
#include "scheduler/scoring/fgd_scorers.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeId;
using estimator::PendingPods;
using kube::Kind;

std::vector<std::uint64_t> shapeIdsOf(const PendingPods::Batches& batches) {
  std::vector<std::uint64_t> ids;
  for (const auto& [rank, batch] : batches) ids.push_back(batch.shape->id);
  return ids;
}

}  // namespace

bool Scheduler::Turn::operator<(const Turn& other) const {
  const std::tuple mine(batch->shape->priority, !isSurplus);
  const std::tuple theirs(other.batch->shape->priority, !other.isSurplus);
  return mine != theirs ? mine < theirs : PendingPods::OldestFirst()(*other.pod, *pod);
}

Scheduler::Scheduler(Random random, Profiles profiles)
    : context_{std::move(profiles), random},
      gangs_(context_),
      preemption_(context_, gangs_),
      waiting_(context_.snapshot) {}

std::vector<Kind> Scheduler::kinds() {
  std::vector kinds = {Kind::kNode, Kind::kPod, Kind::kPodGroup, Kind::kPodDisruptionBudget};
  std::ranges::copy(kube::kDeviceKinds, std::back_inserter(kinds));
  std::ranges::copy(kube::kStorageKinds, std::back_inserter(kinds));
  return kinds;
}

void Scheduler::update(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  const Kind kind = (after ? after : before)->kind;
  if (kind == Kind::kPod) {
    updatePod(kube::as<kube::Pod>(before), kube::as<kube::Pod>(after));
  } else if (kind == Kind::kNode) {
    context_.snapshot.updateNode(kube::as<kube::Node>(before), kube::as<kube::Node>(after));
  } else if (kind == Kind::kPodGroup) {
    gangs_.updateGroup(kube::as<kube::PodGroup>(before), kube::as<kube::PodGroup>(after));
  } else if (kind == Kind::kPodDisruptionBudget) {
    preemption_.updateBudget(kube::as<kube::PodDisruptionBudget>(before),
                             kube::as<kube::PodDisruptionBudget>(after));
  } else if (kube::isDeviceKind(kind)) {
    context_.snapshot.updateDevices(before, after);
  } else if (std::ranges::count(kube::kStorageKinds, kind) > 0) {
    context_.snapshot.updateStorage(before, after);
  }
}

void Scheduler::updatePod(const kube::PodPtr& before, const kube::PodPtr& after) {
  const auto ifWaitsAlone = [&](const kube::PodPtr& pod) {
    return pod && isWaiting(*pod) && !gangs_.keyOf(*pod) ? pod : nullptr;
  };
  context_.snapshot.updatePod(before, after);
  waiting_.update(ifWaitsAlone(before), ifWaitsAlone(after));
  gangs_.updatePod(before, after);
  preemption_.updatePod(before, after);
  if (!before && context_.profiles.of(*after->spec).descendsFragmentation)
    context_.mix.add(gpuTaskOf(*after));

  if (before && isWaiting(*before)) unreported_.erase(before);
  if (after && isWaiting(*after) && !after->isUnschedulable()) unreported_.insert(after);
  const bool cameBound = before ? unequipped_.erase(before) > 0 : after->isBound();
  if (cameBound && after && !after->isFinished()) unequipped_.insert(after);
}

std::vector<Decision> Scheduler::schedule() {
  Queue queue = lineUp();
  std::vector<Decision> decisions;
  std::optional<Turn> preemptor = placeInOrder(queue, decisions);
  // Victims are chosen from the cluster as it is, so earlier decisions are carried out first.
  while (preemptor && decisions.empty()) {
    decisions = preemptor->gang != nullptr
                    ? preemption_.makeRoom(*preemptor->gang)
                    : preemption_.makeRoom(*preemptor->pod, preemptor->batch->shape);
    context_.snapshot.takeChanged();
    if (!decisions.empty()) break;
    markStuck(*preemptor);
    preemptor = placeInOrder(queue, decisions);
  }
  for (const Decision& decision : decisions) unreported_.erase(decision.pod);
  if (preemptor) return decisions;
  for (const kube::PodPtr& pod : std::exchange(unreported_, {})) decisions.push_back({pod, ""});
  return decisions;
}

Scheduler::Queue Scheduler::lineUp() {
  const estimator::Snapshot::Changes changed = context_.snapshot.takeChanged();
  const auto wereStuck = std::exchange(stuckShapes_, {});
  stuckShapes_.reserve(wereStuck.size());
  const auto hasChance = [&](const auto& entry) {
    return hasNewChance(*entry.second.shape, changed);
  };
  Queue queue;
  const auto addSingly = [&](const PendingPods::Batches& batches, bool isSurplus) {
    for (const auto& entry : batches) {
      const Batch& batch = entry.second;
      if (wereStuck.contains(batch.shape->id) && !hasChance(entry)) {
        stuckShapes_.insert(batch.shape->id);
      } else {
        queue.push({&batch, batch.pods.begin(), nullptr, isSurplus});
      }
    }
  };
  addSingly(waiting_.batches(), false);
  for (const auto& [key, gang] : gangs_.waiting()) {
    if (gang->wasTurnedAway()) continue;
    const PendingPods::Batches& batches = gang->pending.batches();
    if (gang->isOpen()) {
      addSingly(batches, gang->group != nullptr);
    } else if (gang->hasEnoughPods() && (gang->stuckShapes != shapeIdsOf(batches) ||
                                         std::ranges::any_of(batches, hasChance))) {
      gang->stuckShapes.clear();
      const Batch& first = batches.begin()->second;
      queue.push({&first, first.pods.begin(), gang});
    }
  }
  return queue;
}

bool Scheduler::hasNewChance(const estimator::Shape& shape,
                             const estimator::Snapshot::Changes& changed) const {
  // What happens on one node can let such pods onto any other.
  const bool isAnyChanged = !changed.filled.empty() || !changed.others.empty();
  if (shape.sharesClaims || (!shape.ties.rules.empty() && isAnyChanged)) return true;
  const bool preempts = preemption_.isAllowed(shape);
  const auto hasChanceOn = [&](NodeId id) {
    return estimator::capacityOf(context_.snapshot[id], bySums(shape), 1) > 0 ||
           (preempts && preemption_.mightHelp(shape, id));
  };
  return std::ranges::any_of(changed.others, hasChanceOn) ||
         std::ranges::any_of(changed.filled, hasChanceOn);
}

std::optional<Scheduler::Turn> Scheduler::placeInOrder(Queue& queue,
                                                       std::vector<Decision>& decisions) {
  Placer placer(context_);
  equipBoundPods(placer, decisions);
  std::set<const kube::Pod*> inQuorums;
  const auto startGang = [&](Gang& gang) {
    GangTrial trial = placer.placeQuorum(gang);
    if (trial.decisions.empty()) return false;
    for (Decision& decision : trial.decisions)
      inQuorums.insert(decisions.emplace_back(std::move(decision)).pod.get());
    for (const auto& [rank, batch] : gang.pending.batches())
      queue.push({&batch, batch.pods.begin(), nullptr, true});
    return true;
  };
  const auto startPod = [&](Turn turn) {
    if (!inQuorums.contains(turn.pod->get())) {
      std::optional<Decision> decision = placer.place(*turn.pod, turn.batch->shape);
      if (!decision) return false;
      decisions.push_back(*std::move(decision));
    }
    if (++turn.pod != turn.batch->pods.end()) queue.push(turn);
    return true;
  };
  while (!queue.empty()) {
    const Turn turn = queue.top();
    queue.pop();
    if (turn.gang != nullptr ? startGang(*turn.gang) : startPod(turn)) continue;
    if (mightPreempt(turn)) return turn;
    markStuck(turn);
  }
  return std::nullopt;
}

void Scheduler::equipBoundPods(Placer& placer, std::vector<Decision>& decisions) {
  std::erase_if(unequipped_, [&](const kube::PodPtr& pod) {
    const std::optional<NodeId> node = context_.snapshot.find(pod->nodeName);
    if (!node || !context_.snapshot.lacksDevices(*pod)) return true;
    const std::optional<Decision> decision = placer.equip(*node, pod);
    if (decision) decisions.push_back(*decision);
    return decision.has_value();
  });
}

bool Scheduler::mightPreempt(const Turn& turn) const {
  if (turn.gang == nullptr)
    return preemption_.isAllowed(*turn.batch->shape) && preemption_.mightHelp(*turn.batch->shape);
  const PendingPods::Batches& batches = turn.gang->pending.batches();
  const auto isAllowed = [&](const auto& entry) {
    return preemption_.isAllowed(*entry.second.shape);
  };
  const auto gains = [&](const auto& entry) { return preemption_.mightHelp(*entry.second.shape); };
  return std::ranges::all_of(batches, isAllowed) && std::ranges::any_of(batches, gains);
}

void Scheduler::markStuck(const Turn& turn) {
  if (turn.gang != nullptr) {
    turn.gang->stuckShapes = shapeIdsOf(turn.gang->pending.batches());
  } else {
    stuckShapes_.insert(turn.batch->shape->id);
  }
}

std::string Scheduler::explain(const kube::Pod& pod) {
  if (pod.spec->gated) return "it has scheduling gates";
  const std::optional<kube::Key> key = gangs_.keyOf(pod);
  if (Gang* gang = gangs_.of(pod); key && gang != nullptr && !gang->isOpen())
    return explainGang(*key, *gang);
  const estimator::ShapePtr shape = context_.snapshot.shapeOf(pod);
  std::string reason = whyNoNode(context_, *shape);
  if (!reason.empty() && !preemption_.isAllowed(*shape) && preemption_.mightHelp(*shape)) {
    reason +=
        pod.spec->preempts ? "; its scheduler does not preempt" : "; its preemptionPolicy is Never";
  }
  return reason;
}

std::string Scheduler::explainGang(const kube::Key& key, Gang& gang) {
  if (!gang.group) return fmt::format("PodGroup {} does not exist", key.toString());
  const kube::Quorum& quorum = gang.group->quorum;
  if (!gang.hasEnoughPods()) {
    return fmt::format("PodGroup {} has {}", key.toString(),
                       describeShortfall(gang.members(), quorum));
  }
  // Asking must not change what the scheduler does next.
  const std::pair luck(context_.random, context_.nextNode);
  const GangTrial trial = Placer(context_).placeQuorum(gang, Placer::Explain::kYes);
  std::tie(context_.random, context_.nextNode) = luck;
  if (!trial.decisions.empty()) return "";
  return fmt::format("PodGroup {} has room for {}, and then {}", key.toString(),
                     describeShortfall(trial.reached, quorum), trial.obstacle);
}

}  // namespace gpuscale::scheduler
