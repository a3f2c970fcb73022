#include "scheduler/scheduler.h"

#include <algorithm>
#include <map>
#include <queue>

#include "estimator/devices/device_room.h"
#include "estimator/filters.h"
#include "scheduler/scoring.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeId;
using estimator::PendingPods;

kube::PodPtr ifWaiting(const kube::PodPtr& pod) {
  return pod && !pod->isBound() && pod->isActive() && !pod->spec->gated ? pod : nullptr;
}

/// In a large cluster kube-scheduler stops looking once it has found this many nodes.
std::int64_t nodesToFind(std::int64_t nodes) {
  const std::int64_t percent = std::max<std::int64_t>(50 - (nodes / 125), 5);
  return std::max<std::int64_t>(nodes * percent / 100, 100);
}

/// `room` is the node's as it was before the pod got its `grants`, or null.
Decision makeDecision(const kube::PodPtr& pod, const kube::Node& node,
                      const estimator::Shape& shape, const estimator::DeviceRoom* room,
                      const estimator::Grants& grants) {
  Decision decision{pod, node.meta.name};
  if (room == nullptr) return decision;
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

/// The next pod of one batch.
struct Cursor {
  const PendingPods::Batch* batch;
  PendingPods::Pods::const_iterator pod;

  /// "Comes later", as std::priority_queue wants it.
  bool operator<(const Cursor& other) const {
    const std::int32_t mine = batch->shape->priority;
    const std::int32_t theirs = other.batch->shape->priority;
    return mine != theirs ? mine < theirs : PendingPods::OldestFirst()(*other.pod, *pod);
  }
};

}  // namespace

Scheduler::Scheduler(Random random) : random_(random), waiting_(snapshot_) {}

void Scheduler::updateNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  snapshot_.updateNode(before, after);
}

void Scheduler::updatePod(const kube::PodPtr& before, const kube::PodPtr& after) {
  snapshot_.updatePod(before, after);
  waiting_.update(ifWaiting(before), ifWaiting(after));
  if (ifWaiting(before)) unreported_.erase(before);
  if (ifWaiting(after) && !after->isUnschedulable()) unreported_.insert(after);
  const bool cameBound = before ? unequipped_.erase(before) > 0 : after->isBound();
  if (cameBound && after && !after->isFinished()) unequipped_.insert(after);
}

void Scheduler::updateDevices(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  snapshot_.updateDevices(before, after);
}

std::vector<Decision> Scheduler::schedule() {
  const std::set<NodeId> changed = snapshot_.takeChanged();
  const std::set<std::uint64_t> wereStuck = std::exchange(stuckShapes_, {});
  std::priority_queue<Cursor> queue;
  for (const auto& [rank, batch] : waiting_.batches()) {
    const estimator::Shape& shape = *batch.shape;
    const auto takesIt = [&](NodeId id) {
      return estimator::capacityOf(snapshot_[id], shape, 1) > 0;
    };
    // A shared claim that is freed on one node lets its pods go to any other.
    if (wereStuck.contains(shape.id) && !shape.sharesClaims &&
        std::ranges::none_of(changed, takesIt)) {
      stuckShapes_.insert(shape.id);
    } else {
      queue.push({&batch, batch.pods.begin()});
    }
  }

  std::vector<Decision> decisions;
  std::map<std::uint64_t, Admissions> admissions;
  const estimator::Snapshot::Fork fork(snapshot_);
  equipBoundPods(decisions);
  while (!queue.empty()) {
    Cursor next = queue.top();
    queue.pop();
    const estimator::ShapePtr& shape = next.batch->shape;
    const std::optional<NodeId> node = chooseNode(*shape, admissions[shape->id]);
    if (!node) {
      stuckShapes_.insert(shape->id);
      continue;
    }
    const estimator::DeviceRoomPtr before = snapshot_[*node].room.devices();
    const estimator::Grants& grants = snapshot_.place(*node, {shape, 1, *next.pod});
    decisions.push_back(
        makeDecision(*next.pod, *snapshot_[*node].node, *shape, before.get(), grants));
    unreported_.erase(*next.pod);
    if (++next.pod != next.batch->pods.end()) queue.push(next);
  }
  for (const kube::PodPtr& pod : std::exchange(unreported_, {})) decisions.push_back({pod, ""});
  return decisions;
}

void Scheduler::equipBoundPods(std::vector<Decision>& decisions) {
  std::erase_if(unequipped_, [&](const kube::PodPtr& pod) {
    const std::optional<NodeId> node = snapshot_.find(pod->nodeName);
    if (!node || !snapshot_.lacksDevices(*pod)) return true;
    const estimator::ShapePtr shape = snapshot_.shapeOf(*pod);
    const estimator::DeviceRoomPtr before = snapshot_[*node].room.devices();
    const std::optional<estimator::Grants> grants = snapshot_.equip(*node, shape);
    if (grants)
      decisions.push_back(makeDecision(pod, *snapshot_[*node].node, *shape, before.get(), *grants));
    return grants.has_value();
  });
}

std::optional<NodeId> Scheduler::chooseNode(const estimator::Shape& shape, Admissions& admissions) {
  const std::size_t places = snapshot_.nodes().size();
  const std::int64_t enough = nodesToFind(snapshot_.nodeCount());
  admissions.resize(places);
  const std::optional<NodeId> home = snapshot_.homeOf(shape);
  std::vector<NodeId> feasible;
  for (std::size_t seen = 0; seen < places && std::ssize(feasible) < enough; ++seen, ++nextNode_) {
    if (nextNode_ >= places) nextNode_ = 0;
    const estimator::NodeState& state = snapshot_[nextNode_];
    if (!state.isPresent() || home.value_or(nextNode_) != nextNode_ || !state.room.fits(shape))
      continue;
    std::optional<bool>& admitted = admissions[nextNode_];
    if (!admitted) admitted = estimator::admits(*state.node, shape);
    if (*admitted) feasible.push_back(nextNode_);
  }
  if (feasible.empty()) return std::nullopt;

  const std::vector<std::int64_t> scores = scoreNodes(snapshot_, feasible, shape);
  const std::int64_t highest = std::ranges::max(scores);
  std::vector<NodeId> best;
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    if (scores[i] == highest) best.push_back(feasible[i]);
  }
  return best[random_.below(best.size())];
}

}  // namespace gpuscale::scheduler
