#include "utilization/rests.h"

#include <algorithm>

#include "base/integers.h"

namespace gpuscale::utilization {
namespace {

using estimator::NodeId;

Duration roundUp(Duration duration, Duration step) {
  return divideUp(std::max(duration, Duration(1)).count(), step.count()) * step;
}

}  // namespace

bool Rests::Rest::isFutile(std::uint64_t atVersion) const {
  return version == atVersion &&
         std::ranges::none_of(blockers, [](const Blocker& one) { return one.until.has_value(); });
}

void Rests::noteChange(NodeId id, Time now) {
  const auto found = rests_.find(id);
  if (found == rests_.end() || !std::exchange(found->second.isPinned, false)) return;
  // The tries that were due by the tick before this one came before the change.
  Rest& rest = found->second;
  if (const Duration late = now - interval_ - rest.until; late >= Duration::zero())
    rest.until += roundUp(late + Duration(1), period());
  due_.emplace(rest.until, id);
}

void Rests::doubt(NodeId id) {
  const auto found = rests_.find(id);
  if (found == rests_.end()) return;
  found->second.shortage.reset();
  if (found->second.awaitsRenewal) rests_.erase(found);
}

void Rests::begin(NodeId id, Removal failure, bool isSettled, Time now) {
  std::vector<Blocker>& blockers = failure.drain.blockers;
  if (!isSettled) failure.shortage.reset();
  const bool isPinned = isSettled && std::ranges::all_of(blockers, &Blocker::lastsWithItsPod);
  rests_[id] = {now + timeout_, version_, std::move(blockers), std::move(failure.shortage),
                isPinned};
  if (!isPinned) due_.emplace(now + timeout_, id);
}

void Rests::erase(NodeId id) {
  if (const auto rest = rests_.extract(id)) due_.erase({rest.mapped().until, id});
}

Rests::Due Rests::takeDue(Time now) {
  Due due;
  while (!due_.empty() && due_.begin()->first <= now) {
    const NodeId id = due_.extract(due_.begin()).value().second;
    Rest& rest = rests_.at(id);
    rest.until = afterIdleLoops(rest, now);
    if (rest.until > now) {
      due_.emplace(rest.until, id);
    } else if (rest.shortage) {
      rest.awaitsRenewal = true;
      due.toRenew.push_back(id);
    } else {
      rests_.erase(id);
      due.over.push_back(id);
    }
  }
  return due;
}

bool Rests::renew(NodeId id, RemovalTrial& trial, Time now) {
  const auto found = rests_.find(id);
  if (found == rests_.end()) return false;
  Rest& rest = found->second;
  const std::size_t stuck = rest.shortage ? rest.shortage->stuck : 0;
  if (!rest.shortage || !trial.isStillShort(id, *rest.shortage)) {
    rests_.erase(found);
    return false;
  }
  if (rest.shortage->stuck != stuck) rest.blockers = {rest.shortage->blocker()};
  rest.until = now + timeout_;
  rest.version = version_;
  rest.awaitsRenewal = false;
  due_.emplace_hint(due_.end(), rest.until, id);
  return true;
}

void Rests::endLoop(Time now) {
  lastLoop_ = now;
  versionAtLastLoop_ = version_;
}

const std::vector<Blocker>* Rests::blockersOf(NodeId id) const {
  const auto found = rests_.find(id);
  return found == rests_.end() ? nullptr : &found->second.blockers;
}

std::optional<Time> Rests::nextChance() const {
  for (const auto& [until, id] : due_) {
    if (!rests_.at(id).isFutile(version_)) return until;
  }
  return std::nullopt;
}

Duration Rests::period() const {
  return roundUp(timeout_, interval_);
}

/// No loop is asked for when a futile rest runs out. Each one that was left out would have found
/// the same again, and begun another rest.
Time Rests::afterIdleLoops(const Rest& rest, Time now) const {
  const Time firstRecheck = lastLoop_ + roundUp(rest.until - lastLoop_, interval_);
  if (!rest.isFutile(versionAtLastLoop_) || firstRecheck >= now) return rest.until;
  return firstRecheck + ((now - Duration(1) - firstRecheck) / period() * period()) + timeout_;
}

}  // namespace gpuscale::utilization
