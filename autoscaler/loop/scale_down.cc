#include "autoscaler/loop/scale_down.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/zero_or_max.h"

namespace gpuscale::autoscaler {

using estimator::NodeId;
using estimator::NodeState;

ScaleDown::ScaleDown(Context& context)
    : context_(&context),
      planner_(context.state.snapshot(), context.state.guardians(),
               context.settings.plannerFor(context.provider->groups())),
      remover_(context),
      softTaints_(context, planner_, remover_) {}

void ScaleDown::onEvent(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  planner_.noteChange();
  const kube::ObjectPtr& object = after ? after : before;
  if (object->kind == kube::Kind::kPod) remover_.onChange(kube::as<kube::Pod>(object)->nodeName);
  if (object->kind == kube::Kind::kPodDisruptionBudget && after &&
      (!before || kube::as<kube::PodDisruptionBudget>(before)->selector !=
                      kube::as<kube::PodDisruptionBudget>(after)->selector)) {
    planner_.noteNewBudget();
  }
  if (object->kind != kube::Kind::kNode) return;
  remover_.onChange(object->meta.name);
  if (after) softTaints_.onNode(*kube::as<kube::Node>(after));
}

std::vector<estimator::Resident> ScaleDown::imagineRemovalsDone() {
  if (!std::exchange(hasRun_, true)) releaseLeftovers();
  estimator::Snapshot& snapshot = context_->state.snapshot();
  std::vector<estimator::Resident> displaced;
  for (const auto& [name, removal] : remover_.underWay()) {
    const std::optional<NodeId> id = snapshot.find(name);
    if (!id) continue;
    if (removal.drains && removal.failure.empty()) {
      std::ranges::copy_if(snapshot[*id].residents, std::back_inserter(displaced),
                           [](const estimator::Resident& resident) {
                             const kube::Pod& pod = *resident.pod;
                             return pod.isActive() && pod.controller() != nullptr &&
                                    !utilization::staysWithItsNode(pod);
                           });
    }
    snapshot.hide(*id);
  }
  return displaced;
}

void ScaleDown::run(Time heldUntil, Time now) {
  const ScaleDownSettings& settings = context_->settings.scaleDown;
  if (!settings.enabled) return;
  const GroupStates groups = groupStates();
  const utilization::GroupOf groupOf = [&](const kube::Node& node) {
    const provider::Pool* pool = context_->poolOf(node);
    return pool != nullptr ? &groups.at(pool) : nullptr;
  };
  planner_.update(groupOf, now);
  if (const std::optional<Time> deadline = planner_.nextDeadline(now))
    context_->pacer.runFrom(*deadline);

  if (lastRemoval_) heldUntil = std::max(heldUntil, *lastRemoval_ + settings.delayAfterDelete);
  if (const std::optional<Time> failure = remover_.lastFailure()) {
    heldUntil = std::max(heldUntil, *failure + settings.delayAfterFailure);
  }
  const std::int64_t enough = now >= heldUntil ? context_->settings.planner.maxParallelism : 1;
  const std::vector<utilization::RipeNode> ripe =
      hasLimitsAcrossNodes()
          ? withinLimits(planner_.ripeNodes(groupOf, estimator::kNoLimit), groups)
          : planner_.ripeNodes(groupOf, enough);
  if (now >= heldUntil) {
    startRemovals(ripe, now);
  } else if (!ripe.empty()) {
    context_->pacer.runFrom(heldUntil);
  }
  softTaints_.update(now);
  if (!context_->narrator) return;
  for (const NodeId id : planner_.news().examined) narrateKeptNode(id, groups, now);
  for (const auto& [id, blocker] : held_) narrateKeptNode(id, groups, now);
}

KeptNodes ScaleDown::explain(Time now) {
  const GroupStates groups = groupStates();
  const estimator::Snapshot& snapshot = context_->state.snapshot();
  KeptNodes kept;
  for (NodeId id = 0; id < snapshot.nodes().size(); ++id) {
    if (auto blockers = explain(id, groups, now); !blockers.empty())
      kept[snapshot[id].node->meta.name] = std::move(blockers);
  }
  return kept;
}

/// Empty for a node of no group.
std::vector<utilization::Blocker> ScaleDown::explain(NodeId id, const GroupStates& groups,
                                                     Time now) const {
  const NodeState& state = context_->state.snapshot()[id];
  const provider::Pool* pool = state.isPresent() ? context_->poolOf(*state.node) : nullptr;
  if (pool == nullptr) return {};
  if (const auto held = held_.find(id); held != held_.end()) return {held->second};
  if (context_->settings.scaleDown.enabled) return planner_.explain(id, groups.at(pool), now);
  return {{"ScaleDownDisabled", state.node->meta.name, "--scale-down-enabled is off"}};
}

ScaleDown::GroupStates ScaleDown::groupStates() const {
  GroupStates groups;
  for (const provider::Pool& pool : context_->provider->pools()) {
    const provider::NodeGroup& group = pool.group();
    groups[&pool] = {group.name, context_->settings.rulesFor(group), group.minSize,
                     pool.targetSize()};
  }
  for (const auto& [name, removal] : remover_.underWay()) ++groups[removal.pool].removing;
  return groups;
}

void ScaleDown::releaseLeftovers() {
  for (const NodeState& state : context_->state.snapshot().nodes()) {
    if (!state.node || !state.node->hasTaint(kube::kToBeDeletedTaint)) continue;
    if (provider::Pool* pool = context_->poolOf(*state.node))
      remover_.release(state.node->meta.name, *pool);
  }
}

bool ScaleDown::hasLimitsAcrossNodes() const {
  return std::ranges::any_of(context_->settings.totals,
                             [](const TotalLimit& limit) { return limit.min > 0; }) ||
         std::ranges::any_of(context_->provider->groups().groups, isZeroOrMax);
}

/// Keeps the cluster's minimums, and lets the nodes of a zero-or-max group go only together.
std::vector<utilization::RipeNode> ScaleDown::withinLimits(
    const std::vector<utilization::RipeNode>& ripe, const GroupStates& groups) {
  held_.clear();
  if (ripe.empty()) return {};
  const estimator::Snapshot& snapshot = context_->state.snapshot();
  Totals totals = context_->totals();
  for (const auto& [pool, group] : groups) totals.add(pool->group(), -group.removing);
  std::map<const provider::Pool*, std::int64_t> ripeCounts;
  for (const utilization::RipeNode& one : ripe)
    ++ripeCounts[context_->poolOf(*snapshot[one.id].node)];

  std::set<const provider::Pool*> goingWhole;
  std::vector<utilization::RipeNode> allowed;
  for (const utilization::RipeNode& one : ripe) {
    const kube::Node& node = *snapshot[one.id].node;
    const provider::Pool* pool = context_->poolOf(node);
    if (!goingWhole.contains(pool)) {
      const std::int64_t size = groups.at(pool).size - groups.at(pool).removing;
      const std::int64_t together = isZeroOrMax(pool->group()) ? size : 1;
      auto blocker =
          checkZeroOrMax(pool->group(), size, ripeCounts[pool], context_->settings.policy());
      if (!blocker) blocker = totals.checkRemoval(node, together);
      if (blocker) {
        held_.emplace(one.id, std::move(*blocker));
        continue;
      }
      totals.remove(node, together);
      if (isZeroOrMax(pool->group())) goingWhole.insert(pool);
    }
    allowed.push_back(one);
  }
  return allowed;
}

void ScaleDown::startRemovals(const std::vector<utilization::RipeNode>& ripe, Time now) {
  const auto& underWay = remover_.underWay();
  std::int64_t drains =
      std::ranges::count_if(underWay, [](const auto& entry) { return entry.second.drains; });
  // The first node of a zero-or-max group decides for the rest, whatever the parallelism.
  std::map<const provider::Pool*, bool> goesWhole;
  for (const utilization::RipeNode& candidate : ripe) {
    const kube::Node& node = *context_->state.snapshot()[candidate.id].node;
    const provider::Pool* pool = context_->poolOf(node);
    bool goes =
        std::ssize(underWay) < context_->settings.planner.maxParallelism &&
        (!candidate.needsDrain || drains < context_->settings.scaleDown.maxDrainParallelism);
    if (isZeroOrMax(pool->group())) goes = goesWhole.try_emplace(pool, goes).first->second;
    if (!goes) continue;
    if (candidate.needsDrain) ++drains;
    context_->narrate(
        Topic::kScaleDown,
        fmt::format("{}: {}", node.meta.name,
                    candidate.needsDrain ? "draining and removing it, as its pods fit elsewhere"
                                         : "removing it, as it is empty"));
    remover_.remove(node.meta.name, *context_->poolOf(node), candidate.needsDrain);
    lastRemoval_ = now;
    ++count_;
    context_->runAgain();
  }
}

/// A busy node, or one that is only waiting, is no news.
void ScaleDown::narrateKeptNode(NodeId id, const GroupStates& groups, Time now) {
  const std::vector<utilization::Blocker> blockers = explain(id, groups, now);
  if (blockers.empty() || blockers[0].code == "NotUnderutilized" || blockers[0].code == "Waiting") {
    toldOfKept_.erase(id);
    return;
  }
  const std::string& name = context_->state.snapshot()[id].node->meta.name;
  const std::string line = fmt::format("{} stays: {}", name, blockers[0].describeFor(name));
  if (std::exchange(toldOfKept_[id], line) != line) context_->narrate(Topic::kKept, line);
}

}  // namespace gpuscale::autoscaler
