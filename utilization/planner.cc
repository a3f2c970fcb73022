#include "utilization/planner.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

namespace gpuscale::utilization {

using estimator::NodeId;
using estimator::NodeState;

Planner::Planner(estimator::Snapshot& snapshot, const Guardians& guardians, PlannerOptions options)
    : snapshot_(&snapshot),
      guardians_(&guardians),
      options_(std::move(options)),
      departures_(snapshot),
      rests_(options_.scanInterval, options_.recheckTimeout) {}

void Planner::update(const GroupOf& groupOf, Time now) {
  takeInChanges(now);
  takeInSizes(groupOf);
  endRests(now);
  // Examining one node may cast doubt on others.
  for (std::vector<NodeId> ids; !(ids = toExamine_.take()).empty();) {
    for (const NodeId id : ids) examine(id, groupOf, now);
  }

  // cluster-autoscaler lets the set grow by twice its parallelism in each loop.
  const std::size_t limit = unneeded_.all().size() + (2 * options_.maxParallelism);
  makeWayForEmptyNodes(limit);
  tryQueue(groupOf, limit, now);
  for (const NodeId id : std::exchange(doubted_, {})) unneeded_.erase(id);
  unneeded_.ripen(now);
  news_ = {examined_.take(), unneeded_.takeFlipped()};
  if (!news_.flipped.empty()) noteChange();
  rests_.endLoop(now);
}

void Planner::takeInChanges(Time now) {
  for (const NodeId id : std::exchange(toExamineNext_, {})) doubt(id);
  const estimator::Snapshot::Changes changes = snapshot_->takeChanged();
  for (const NodeId id : changes.others) {
    const kube::NodePtr& node = (*snapshot_)[id].node;
    const auto known = candidates_.find(id);
    if (known != candidates_.end() && (!node || known->second.uid != node->meta.uid)) forget(id);
    rests_.noteChange(id, now);
    doubt(id);
    if (!departures_.keepsPromises(id)) doubtMovesTo(id);
  }
  // More pods make no candidate of a node that was none.
  for (const std::vector<NodeId>& fuller : {changes.filled, snapshot_->changedByWhatIfs()}) {
    for (const NodeId id : fuller) {
      if (candidates_.contains(id)) doubt(id);
      if (!departures_.keepsPromises(id)) doubtMovesTo(id);
    }
  }
  for (const NodeId id : changes.filled) rests_.noteChange(id, now);
  const std::uint64_t census = snapshot_->census().version();
  if (std::exchange(censusVersion_, census) != census) doubtsDepartures_ = true;
  if (!std::exchange(doubtsDepartures_, false)) return;
  while (!departures_.nodes().empty()) doubt(*departures_.nodes().begin());
}

void Planner::takeInSizes(const GroupOf& groupOf) {
  for (auto& [name, group] : groups_) {
    for (const NodeId sample : group.candidates) {
      const GroupState* state = groupOf(*(*snapshot_)[sample].node);
      if (state == nullptr) continue;
      const bool isAtMinSize = state->size <= state->minSize;
      if (std::exchange(group.isAtMinSize, isAtMinSize) != isAtMinSize) {
        for (const NodeId id : group.candidates) doubt(id);
      }
      break;
    }
  }
}

void Planner::endRests(Time now) {
  const Rests::Due due = rests_.takeDue(now);
  for (const NodeId id : due.over) doubt(id);
  for (const NodeId id : due.toRenew) queue_.insert({.hasPods = true, .isNew = true, .id = id});
}

/// Drops the verdict on a node, and has it examined in this loop.
void Planner::doubt(NodeId id) {
  toExamine_.insert(id);
  if (!candidates_.contains(id)) return;
  leaveQueue(id);
  rests_.doubt(id);
  departures_.withdraw(id);
  if (isUnneeded(id)) doubted_.insert(id);
}

void Planner::doubtMovesTo(NodeId id) {
  while (!departures_.movesTo(id).empty()) doubt(departures_.movesTo(id).front().from);
}

void Planner::leaveQueue(NodeId id) {
  if (queue_.empty()) return;
  for (const bool isNew : {false, true}) {
    queuedEmptyNodes_ -= queue_.erase({false, isNew, id});
    queue_.erase({true, isNew, id});
  }
}

void Planner::forget(NodeId id) {
  const auto known = candidates_.extract(id);
  if (!known) return;
  const auto group = groups_.find(known.mapped().group);
  group->second.candidates.erase(id);
  if (group->second.candidates.empty()) groups_.erase(group);
  leaveQueue(id);
  departures_.withdraw(id);
  rests_.erase(id);
  doubted_.erase(id);
  unneeded_.erase(id);
}

/// Puts the node in the queue, if it is a candidate whose turn may come.
void Planner::examine(NodeId id, const GroupOf& groupOf, Time now) {
  if (rests_.blockersOf(id) != nullptr) return;
  examined_.insert(id);
  const NodeState& state = (*snapshot_)[id];
  if (state.hidden || isInFlux(state)) toExamineNext_.insert(id);
  const GroupState* group = state.isPresent() ? groupOf(*state.node) : nullptr;
  if (group == nullptr) return forget(id);
  const Usage usage = usageAt(id, *group, now);
  if (group->rules.isTooFull(usage) ||  // The common answer, which needs no words.
      !checkEligibility(state, usage, group->rules, options_.rules).empty()) {
    return forget(id);
  }

  const auto known =
      candidates_.try_emplace(id, Candidate{state.node->meta.uid, group->name}).first;
  Group& members = groups_[known->second.group];
  members.candidates.insert(id);
  members.isAtMinSize = group->size <= group->minSize;
  if (members.isAtMinSize) return;
  const bool hasPods = !isEmpty(state);
  if (!queue_.insert({hasPods, !isUnneeded(id), id}).second || hasPods) return;
  ++queuedEmptyNodes_;
  doubtMovesTo(id);  // It has its turn before the nodes whose pods would come to it.
}

/// They come first, so where the limit is reached they take the places of nodes that have pods.
void Planner::makeWayForEmptyNodes(std::size_t limit) {
  if (departures_.nodes().size() + queuedEmptyNodes_ <= limit) return;
  std::vector<NodeId> ousted;
  for (const auto& [id, entry] : unneeded_.all() | std::views::reverse) {
    if (departures_.nodes().size() - ousted.size() + queuedEmptyNodes_ <= limit) break;
    if (entry.needsDrain && !doubted_.contains(id)) ousted.push_back(id);
  }
  for (const NodeId id : ousted) {
    departures_.withdraw(id);
    doubted_.insert(id);
    toExamineNext_.insert(id);
  }
}

void Planner::tryQueue(const GroupOf& groupOf, std::size_t limit, Time now) {
  RemovalTrial trial(*snapshot_, *guardians_, departures_, options_.rules.drain, now);
  while (!queue_.empty() && unneeded_.all().size() - doubted_.size() < limit) {
    const Turn turn = queue_.extract(queue_.begin()).value();
    const NodeId id = turn.id;
    queuedEmptyNodes_ -= turn.hasPods ? 0 : 1;
    if (rests_.renew(id, trial, now)) continue;
    examined_.insert(id);
    const NodeState& state = (*snapshot_)[id];
    const GroupState* group = groupOf(*state.node);
    if (group == nullptr) {
      forget(id);
      continue;
    }
    Removal removal = trial.tryRemoving(id, RemovalTrial::Keep::kWhatStands);
    if (!removal.drain.blockers.empty()) {
      rests_.begin(id, std::move(removal), !isInFlux(state), now);
      continue;
    }
    if (!removal.stands) toExamineNext_.insert(id);
    const Duration wait = options_.rules.countsAsReady(*state.node) ? group->rules.unneededTime
                                                                    : group->rules.unreadyTime;
    const Time since = isUnneeded(id) ? unneeded_.find(id)->since : now;
    // It must have been unneeded for more than that time, unless the time is zero.
    const Time ripeAt = wait == Duration::zero() ? since : since + wait + Duration(1);
    doubted_.erase(id);
    unneeded_.put(id, {since, ripeAt, !removal.drain.toMove.empty(), removal.isRisky,
                       std::move(removal.drain.awaited)});
  }
  // Those whose turn did not come are no longer unneeded, which changes their place in the queue.
  for (const NodeId id : doubted_) {
    if (queue_.contains({false, false, id}) || queue_.contains({true, false, id}))
      toExamineNext_.insert(id);
  }
}

Usage Planner::usageAt(NodeId id, const GroupState& group, Time now) const {
  const ClusterRules& rules = options_.rules;
  return usageOf((*snapshot_)[id], *snapshot_, rules.usageOptions(group.rules, now), rules.policy);
}

std::vector<RipeNode> Planner::ripeNodes(const GroupOf& groupOf, std::int64_t most) const {
  const std::set<RipeNode>& ripe = unneeded_.ripe();
  const auto firstDrain = ripe.lower_bound({.needsDrain = true});
  std::map<const GroupState*, std::int64_t> taken;
  std::vector<RipeNode> allowed;
  for (auto [node, end] : {std::pair(ripe.begin(), firstDrain), {firstDrain, ripe.end()}}) {
    for (std::int64_t count = 0; node != end && count < most; ++node) {
      const GroupState* group = groupOf(*(*snapshot_)[node->id].node);
      if (group == nullptr || group->size - group->removing - ++taken[group] < group->minSize)
        continue;
      allowed.push_back(*node);
      ++count;
    }
  }
  return allowed;
}

std::optional<Time> Planner::nextDeadline(Time now) const {
  // The set decides the order and the limit of the next loop's trials.
  if (!news_.flipped.empty()) return now + Duration(1);
  const Time earliest = std::min(unneeded_.nextRipening().value_or(Time::max()),
                                 rests_.nextChance().value_or(Time::max()));
  if (earliest == Time::max()) return std::nullopt;
  return std::max(earliest, now + Duration(1));
}

std::vector<Blocker> Planner::explain(NodeId id, const GroupState& group, Time now) const {
  if (group.size <= group.minSize) return {atMinSize(group.name, group.minSize)};
  std::vector<Blocker> ineligible =
      checkEligibility((*snapshot_)[id], usageAt(id, group, now), group.rules, options_.rules);
  if (!ineligible.empty()) return ineligible;
  if (const std::vector<Blocker>* blockers = rests_.blockersOf(id)) return *blockers;
  const UnneededNodes::Entry* entry = unneeded_.find(id);
  if (entry != nullptr && !entry->awaited.empty()) return entry->awaited;
  return {{"Waiting", (*snapshot_)[id].node->meta.name,
           fmt::format("it has been unneeded for {}, and waits for a timer or a cooldown",
                       formatDuration(entry == nullptr ? Duration() : now - entry->since))}};
}

}  // namespace gpuscale::utilization
