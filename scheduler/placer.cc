#include "scheduler/placer.h"

#include <algorithm>

#include "estimator/devices/device_room.h"
#include "scheduler/cards.h"
#include "scheduler/explain.h"
#include "scheduler/scoring/fgd_scorers.h"
#include "scheduler/search.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeId;

/// `room` is the node's as it was before the pod got its `grants`, or null.
Decision makeDecision(const kube::PodPtr& pod, const kube::Node& node,
                      const estimator::Shape& shape, const estimator::DeviceRoom* room,
                      estimator::Grants grants) {
  Decision decision{pod, node.meta.name};
  if (room == nullptr) return decision;
  std::erase_if(grants, std::mem_fn(&estimator::Grant::isSharedCard));
  const kube::NodeSelectorTerm thisNode{
      .name = {{.key = "metadata.name", .values = {node.meta.name}}}};
  for (const auto& [need, kind] : room->wantedBy(shape)) {
    decision.allocations.push_back({need != nullptr ? need->name : kube::kExtendedResourceClaim,
                                    need != nullptr ? need->shared : std::nullopt,
                                    kind->spec,
                                    {room->describe(grants, need), {thisNode}}});
  }
  return decision;
}

/// Places the pods of a gang that its quorum still lacks.
class Muster {
 public:
  Muster(Placer& placer, Gang& gang)
      : placer_(&placer),
        quorum_(&gang.group->quorum),
        batches_(&gang.pending.batches()),
        trial_{.reached = gang.started()} {}

  /// Roles go first, so that other pods don't take their room. It goes round again for pods whose
  /// affinity is to those that came after them.
  GangTrial run() {
    for (std::size_t placed = 0;; placed = placed_.size()) {
      lastRefused_ = nullptr;
      placeEach([&](const kube::Pod& pod) {
        const std::string_view task = pod.meta.annotations.get(kube::kTaskAnnotation);
        return trial_.reached.ofTask(task) < quorum_->ofTask(task);
      });
      placeEach([&](const kube::Pod& /*pod*/) { return trial_.reached.total() < quorum_->pods; });
      if (placed_.size() == placed) return std::move(trial_);
    }
  }

  /// The shape of a pod that was needed, and found no node. Null if there was none.
  [[nodiscard]] const estimator::Shape* lastRefused() const { return lastRefused_; }

 private:
  template <typename IsNeeded>
  void placeEach(const IsNeeded& isNeeded) {
    for (const auto& [rank, batch] : *batches_) {
      for (const kube::PodPtr& pod : batch.pods) {
        if (placed_.contains(pod.get()) || !isNeeded(*pod)) continue;
        std::optional<Decision> decision = placer_->place(pod, batch.shape);
        if (!decision) {
          lastRefused_ = batch.shape.get();
          break;
        }
        placed_.insert(pod.get());
        trial_.reached.add(*pod, 1);
        trial_.decisions.push_back(*std::move(decision));
      }
    }
  }

  Placer* placer_;
  const kube::Quorum* quorum_;
  const estimator::PendingPods::Batches* batches_;
  GangTrial trial_;
  std::set<const kube::Pod*> placed_;
  const estimator::Shape* lastRefused_ = nullptr;
};

}  // namespace

std::optional<Decision> Placer::place(const kube::PodPtr& pod, const estimator::ShapePtr& shape) {
  const std::vector<NodeId> best = findBestNodes(*context_, filterFor(*shape), *pod, *shape);
  if (best.empty()) return std::nullopt;
  const bool tiesGoToFirst = context_->profiles.of(*shape->spec).tiesGoToFirst;
  return placeOn(tiesGoToFirst ? std::ranges::min(best) : best[context_->random.below(best.size())],
                 pod, shape);
}

Decision Placer::placeOn(NodeId id, const kube::PodPtr& pod, const estimator::ShapePtr& shape) {
  const estimator::NodeState& node = context_->snapshot[id];
  const gpu::CardIndices cards = chooseCards(node, *pod, *shape);
  const estimator::ShapePtr& placed =
      cards.empty() && shape->withoutCards ? shape->withoutCards : shape;
  const estimator::DeviceRoomPtr before = node.room.devices();
  filterFor(*shape).notePlaced(id);
  Decision decision = makeDecision(pod, *node.node, *placed, before.get(),
                                   context_->snapshot.place(id, {placed, 1, pod}, cards));
  if (!cards.empty()) {
    gpu::recordCards(*shape->cards, cards, node.room.cards()->hardware(),
                     decision.annotations.emplace(pod->meta.annotations));
  }
  return decision;
}

GangTrial Placer::placeQuorum(Gang& gang, Explain explain) {
  Muster muster(*this, gang);
  estimator::Snapshot::Fork fork(context_->snapshot);
  GangTrial trial = muster.run();
  if (trial.reached.meets(gang.group->quorum)) {
    fork.commit();
    return trial;
  }
  if (explain == Explain::kYes && muster.lastRefused() != nullptr)
    trial.obstacle = whyNoNode(*context_, *muster.lastRefused());
  trial.decisions.clear();
  current_ = nullptr;
  return trial;
}

std::optional<Decision> Placer::equip(NodeId id, const kube::PodPtr& pod) {
  estimator::Snapshot& snapshot = context_->snapshot;
  estimator::ShapePtr shape = snapshot.shapeOf(*pod);
  if (shape->withoutCards) shape = shape->withoutCards;  // It holds its cards already.
  const estimator::DeviceRoomPtr before = snapshot[id].room.devices();
  std::optional<estimator::Grants> grants = snapshot.equip(id, shape);
  if (!grants) return std::nullopt;
  return makeDecision(pod, *snapshot[id].node, *shape, before.get(), *std::move(grants));
}

Filter& Placer::filterFor(const estimator::Shape& shape) {
  Filter& filter = filters_.try_emplace(shape.id, *context_, shape).first->second;
  if (std::exchange(current_, &filter) != &filter) filter.noteChange();
  return filter;
}

gpu::CardIndices Placer::chooseCards(const estimator::NodeState& node, const kube::Pod& pod,
                                     const estimator::Shape& shape) {
  const Profile& profile = context_->profiles.of(*shape.spec);
  const estimator::CardRoom* cards = cardsToCheck(node, shape, profile.cards);
  if (cards == nullptr) return {};
  const gpu::CardAsk& ask = *shape.cards;
  if (profile.descendsFragmentation && ask.shares.size() == 1 && ask.shares.front().cards == 1) {
    const GpuMachine machine = gpuMachineOf(node, context_->snapshot.shapes().resources());
    Seat seat = context_->mix.descend(machine, gpuTaskOf(pod));
    // FGD sees a card as one figure, so it may pick one that the pod can't have.
    if (!seat.cards.empty() && cards->hasRoom(seat.cards.front(), ask, ask.shares.front()))
      return std::move(seat.cards);
  }
  estimator::CardRoom trial = *cards;
  return takeCards(trial, ask, profile.cards);
}

}  // namespace gpuscale::scheduler
