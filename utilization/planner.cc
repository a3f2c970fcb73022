#include "utilization/planner.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/integers.h"

namespace gpuscale::utilization {
namespace {

using estimator::NodeId;
using estimator::NodeState;

Duration roundUp(Duration duration, Duration step) {
  return divideUp(duration.count(), step.count()) * step;
}

/// Its utilization can fall with no event on it.
bool mayEmptyByItself(const NodeState& node) {
  return std::ranges::any_of(node.residents, [](const estimator::Resident& resident) {
    return resident.imagined || resident.pod->meta.deleted;
  });
}

}  // namespace

bool Planner::Rest::isFutile(std::uint64_t atVersion) const {
  return version == atVersion &&
         std::ranges::none_of(blockers, [](const Blocker& one) { return one.until.has_value(); });
}

Planner::Planner(estimator::Snapshot& snapshot, const Guardians& guardians, PlannerOptions options)
    : snapshot_(&snapshot), guardians_(&guardians), options_(std::move(options)) {}

void Planner::update(const GroupOf& groupOf, Time now) {
  takeInChanges();
  const std::vector<NodeId> eligible = eligibleNodes(groupOf, now);
  const std::size_t limit = unneededLimit();
  std::map<NodeId, Unneeded> unneeded;
  RemovalTrial trial(*snapshot_, *guardians_, options_.rules.drain, now);
  for (const NodeId id : eligible) {
    if (unneeded.size() >= limit) break;
    Removal removal = trial.tryRemoving(id);
    if (!removal.drain.blockers.empty()) {
      candidates_[id].rest =
          Rest{now + options_.recheckTimeout, version_, std::move(removal.drain.blockers)};
      continue;
    }
    const kube::Node& node = *(*snapshot_)[id].node;
    const GroupRules& rules = groupOf(node)->rules;
    const Duration wait =
        options_.rules.countsAsReady(node) ? rules.unneededTime : rules.unreadyTime;
    const auto known = unneeded_.find(id);
    const Time since = known == unneeded_.end() ? now : known->second.since;
    // It must have been unneeded for more than that time, unless the time is zero.
    const Time ripeAt = wait == Duration::zero() ? since : since + wait + Duration(1);
    unneeded.emplace(id, Unneeded{since, ripeAt, std::move(removal)});
  }
  unneededChanged_ = !std::ranges::equal(
      unneeded, unneeded_, [](const auto& a, const auto& b) { return a.first == b.first; });
  if (unneededChanged_) noteChange();
  unneeded_ = std::move(unneeded);
  lastUpdate_ = now;
  versionAtLastUpdate_ = version_;
}

void Planner::takeInChanges() {
  for (const NodeId id : snapshot_->takeChanged()) {
    const kube::NodePtr& node = (*snapshot_)[id].node;
    const auto known = candidates_.find(id);
    if (node && known != candidates_.end() && known->second.uid == node->meta.uid) continue;
    candidates_.erase(id);
    unneeded_.erase(id);
    if (node) candidates_[id].uid = node->meta.uid;
  }
}

/// No loop is asked for when a futile rest runs out. Each one that was left out would have found
/// the same again, and begun another rest.
void Planner::catchUp(Rest& rest, Time now) const {
  if (!rest.isFutile(versionAtLastUpdate_)) return;
  const Duration interval = options_.scanInterval;
  const Time firstRecheck =
      lastUpdate_ + roundUp(std::max(rest.until - lastUpdate_, Duration(1)), interval);
  if (firstRecheck >= now) return;
  const Duration period = roundUp(std::max(options_.recheckTimeout, Duration(1)), interval);
  const Time lastRecheck = firstRecheck + (now - Duration(1) - firstRecheck) / period * period;
  rest.until = lastRecheck + options_.recheckTimeout;
}

std::vector<NodeId> Planner::eligibleNodes(const GroupOf& groupOf, Time now) {
  // Empty nodes go first, and then those that were unneeded before.
  std::map<std::pair<bool, bool>, std::vector<NodeId>> byRank;
  std::vector<NodeId> tooFull;
  for (auto& [id, candidate] : candidates_) {
    if (candidate.rest) {
      catchUp(*candidate.rest, now);
      if (candidate.rest->until > now) continue;
      candidate.rest.reset();
    }
    const NodeState& state = (*snapshot_)[id];
    const GroupState* group = state.isPresent() ? groupOf(*state.node) : nullptr;
    if (group == nullptr || group->size <= group->minSize) continue;
    if (checkNode(id, *group, now).empty()) {
      byRank[{!isEmpty(state), !unneeded_.contains(id)}].push_back(id);
    } else if (!mayEmptyByItself(state)) {
      tooFull.push_back(id);
    }
  }
  for (const NodeId id : tooFull) candidates_.erase(id);
  std::vector<NodeId> eligible;
  for (const auto& [rank, ids] : byRank) eligible.insert(eligible.end(), ids.begin(), ids.end());
  return eligible;
}

std::vector<Blocker> Planner::checkNode(NodeId id, const GroupState& group, Time now) const {
  const ClusterRules& rules = options_.rules;
  const NodeState& state = (*snapshot_)[id];
  const Usage usage =
      usageOf(state, *snapshot_, rules.usageOptions(group.rules, now), rules.policy);
  return checkEligibility(state, usage, group.rules, rules);
}

/// cluster-autoscaler lets the set grow by twice its parallelism in each loop.
std::size_t Planner::unneededLimit() const {
  return unneeded_.size() + (2 * options_.maxParallelism);
}

std::vector<RipeNode> Planner::ripeNodes(const GroupOf& groupOf, Time now) const {
  std::vector<RipeNode> ripe;
  for (const auto& [id, node] : unneeded_) {
    const Drain& drain = node.removal.drain;
    if (node.ripeAt <= now && drain.awaited.empty()) ripe.push_back({id, !drain.toMove.empty()});
  }
  std::ranges::stable_sort(ripe, {}, [&](const RipeNode& node) {
    return std::pair(node.needsDrain, unneeded_.at(node.id).removal.isRisky);
  });
  std::map<const GroupState*, std::int64_t> taken;
  std::vector<RipeNode> allowed;
  for (const RipeNode& node : ripe) {
    const GroupState* group = groupOf(*(*snapshot_)[node.id].node);
    if (group->size - group->removing - ++taken[group] >= group->minSize) allowed.push_back(node);
  }
  return allowed;
}

std::vector<NodeId> Planner::unneededNodes() const {
  std::vector<NodeId> ids;
  ids.reserve(unneeded_.size());
  for (const auto& [id, node] : unneeded_) ids.push_back(id);
  return ids;
}

std::optional<Time> Planner::nextDeadline(Time now) const {
  // The set decides the order and the limit of the next loop's trials.
  if (unneededChanged_) return now + Duration(1);
  std::optional<Time> earliest;
  const auto consider = [&](Time time) { earliest = std::min(earliest.value_or(time), time); };
  for (const auto& [id, node] : unneeded_) {
    if (node.ripeAt > now) consider(node.ripeAt);
  }
  for (const auto& [id, candidate] : candidates_) {
    if (candidate.rest && !candidate.rest->isFutile(version_)) {
      consider(std::max(candidate.rest->until, now + Duration(1)));
    }
  }
  return earliest;
}

std::vector<Blocker> Planner::explain(NodeId id, const GroupState& group, Time now) const {
  if (group.size <= group.minSize) return {atMinSize(group.name, group.minSize)};
  if (auto blockers = checkNode(id, group, now); !blockers.empty()) return blockers;
  if (const auto candidate = candidates_.find(id); candidate != candidates_.end()) {
    if (const std::optional<Rest>& rest = candidate->second.rest) return rest->blockers;
  }
  const auto node = unneeded_.find(id);
  if (node != unneeded_.end() && !node->second.removal.drain.awaited.empty()) {
    return node->second.removal.drain.awaited;
  }
  const Duration unneededFor = node == unneeded_.end() ? Duration() : now - node->second.since;
  return {{"Waiting", (*snapshot_)[id].node->meta.name,
           fmt::format("it has been unneeded for {}, and waits for a timer or a cooldown",
                       formatDuration(unneededFor))}};
}

}  // namespace gpuscale::utilization
