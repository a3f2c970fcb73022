#include "autoscaler/loop/provisioning.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/loop/calls.h"
#include "autoscaler/zero_or_max.h"
#include "base/text.h"

namespace gpuscale::autoscaler {

using provider::Pool;

void Provisioning::grow(Pool& pool, std::int64_t nodes) {
  const Time deadline = context_->clock->now() + context_->settings.provisionTimeOf(pool.group());
  const auto answered = [this, &pool, nodes, deadline](const kwok::Status& status) {
    --calls_;
    if (!status.ok()) return backoffs_.fail(pool.group().name, status.message);
    std::optional<Request>& request = groups_[&pool].request;
    request = Request{request.value_or(Request()).increase + nodes, deadline};
    context_->runAgain();
  };
  ++calls_;
  callProvider(
      *context_->clock, pool, provider::kIncreaseSize,
      [&](kwok::Done done) { pool.increase(nodes, std::move(done)); }, lifetime_.guard(answered));
}

void Provisioning::update(Time now) {
  // What could not be deleted a moment ago waits for the next tick.
  const bool cleansUp = !std::exchange(isRerun_, false);
  auto unready = readiness_->survey(now);
  for (Pool& pool : context_->provider->pools()) {
    if (pool.unregistered().empty() && !unready.contains(&pool)) {
      groups_.erase(&pool);
      continue;
    }
    Group& group = groups_[&pool];
    group.unready = std::move(unready[&pool]);
    findAbsent(pool, group, now);
    checkDeadline(pool, group, now);
    checkErrors(pool, group);
    if (cleansUp) {
      cleanUp(pool, group, now);
    } else {
      context_->pacer.runAtNextTick();
    }
  }
}

std::int64_t Provisioning::Group::failedInTime() const {
  return std::ranges::count_if(absent, [&](const auto& entry) {
    return entry.second.hasFailed && !std::ranges::binary_search(overdue, entry.first);
  });
}

void Provisioning::findAbsent(const Pool& pool, Group& group, Time now) const {
  std::erase_if(group.absent,
                [&](const auto& entry) { return !pool.unregistered().contains(entry.first); });
  group.overdue.clear();
  const Duration patience = context_->settings.provisionTimeOf(pool.group());
  Time next = Time::max();
  for (const std::int64_t number : pool.unregistered()) {
    const Time deadline =
        group.absent.try_emplace(number, Absent{now}).first->second.since + patience;
    if (deadline < now) {
      group.overdue.push_back(number);
    } else {
      next = std::min(next, deadline);
    }
  }
  if (next != Time::max()) context_->pacer.runFrom(next + Duration(1));
}

/// Instances that become overdue in the same loop as their request end it without a backoff. That
/// is how cluster-autoscaler comes to ask a group again at once whose nodes never register.
void Provisioning::checkDeadline(Pool& pool, Group& group, Time now) {
  if (group.upcoming() == 0) group.request.reset();
  if (!group.request || !isStock()) return;
  const Request request = *group.request;
  if (now <= request.deadline) return context_->pacer.runFrom(request.deadline + Duration(1));
  group.request.reset();
  backoffs_.fail(pool.group().name,
                 "its nodes were not ready in " +
                     formatDuration(context_->settings.provisionTimeOf(pool.group())));
  if (!context_->settings.health.givesUpFailedScaleUps) return;
  callAndRerun(pool, provider::kDecreaseTargetSize,
               [&](kwok::Done done) { pool.withdraw(request.increase, std::move(done)); });
}

void Provisioning::checkErrors(const Pool& pool, Group& group) {
  std::int64_t unseen = 0;
  std::string cause;
  for (auto& [number, absent] : group.absent) {
    std::string error = pool.errorOf(number);
    if (std::exchange(absent.hasFailed, !error.empty()) || error.empty()) continue;
    ++unseen;
    cause = std::move(error);
  }
  if (unseen == 0 || (!group.request && isStock())) return;
  if (group.request) group.request->increase -= unseen;
  if (group.request && group.request->increase <= 0) group.request.reset();
  backoffs_.fail(pool.group().name,
                 fmt::format("{} failed: {}", counted(unseen, "instance"), cause));
}

void Provisioning::cleanUp(Pool& pool, const Group& group, Time now) {
  const provider::NodeGroup& spec = pool.group();
  std::vector<std::string> lost = isStock() ? std::vector<std::string>() : group.unready.stillborn;
  for (const std::int64_t number : group.overdue) {
    if (!group.absent.at(number).hasFailed) lost.push_back(spec.providerId(number));
  }
  std::vector<std::string> doomed;
  for (const auto& [number, absent] : group.absent) {
    if (absent.hasFailed) doomed.push_back(spec.providerId(number));
  }
  if (!doomed.empty() && !readiness_->isClusterHealthy(now)) doomed.clear();
  const std::int64_t spare = pool.targetSize() - std::ssize(doomed) - spec.minSize;
  lost.resize(std::clamp<std::int64_t>(spare, 0, std::ssize(lost)));
  if (!lost.empty() && !isStock())
    backoffs_.fail(spec.name, counted(std::ssize(lost), "node") + " did not start in time");
  if (!lost.empty() && backoffs_.explain(spec.name, now).empty()) {
    constexpr const char* kTrap =
        ": its instances never registered; cluster-autoscaler does not back the group off for "
        "that, and asks it again at once, ahead of groups that could deliver";
    context_->warnings.add("no backoff", spec.name + kTrap);
  }
  doomed.insert(doomed.end(), lost.begin(), lost.end());
  if (doomed.empty()) return;
  if (isZeroOrMax(spec)) {
    doomed.clear();
    for (const provider::Instance& instance : pool.instances())
      doomed.push_back(instance.providerId);
  }
  context_->narrate(Topic::kTrouble, fmt::format("{}: giving up {}", spec.name,
                                                 counted(std::ssize(doomed), "instance")));
  ++cleanUps_;
  callAndRerun(pool, provider::kDeleteNodes,
               [&](kwok::Done done) { pool.remove(doomed, std::move(done)); });
}

/// cluster-autoscaler waits for such a call, and goes on with the same loop.
void Provisioning::callAndRerun(Pool& pool, std::string_view rpc,
                                const std::function<void(kwok::Done)>& resize) {
  const auto rerun = lifetime_.guard([this] {
    --calls_;
    isRerun_ = true;
    context_->pacer.runAtOnce();
  });
  ++calls_;
  // It is posted, as a refusal may come within the call.
  callProvider(
      *context_->clock, pool, rpc, resize,
      [clock = context_->clock, rerun](const kwok::Status& /*status*/) { clock->post(rerun); });
}

std::int64_t Provisioning::imagineUpcomingNodes(Time now) {
  estimator::Snapshot& snapshot = context_->state.snapshot();
  const bool isWary = isStock() && context_->settings.health.givesUpFailedScaleUps;
  std::int64_t size = snapshot.nodeCount();
  for (const Pool& pool : context_->provider->pools()) {
    const auto found = groups_.find(&pool);
    if (found == groups_.end()) continue;
    const Group& group = found->second;
    if (isWary && (!group.request || !backoffs_.explain(pool.group().name, now).empty())) continue;
    const std::int64_t upcoming = group.upcoming() - (isStock() ? 0 : group.failedInTime());
    size += std::max<std::int64_t>(upcoming - std::ssize(group.unready.starting), 0);
    for (const estimator::NodeId id : group.unready.starting) snapshot.hide(id);
    const estimator::Offer offer = context_->offerOf(pool);
    for (std::int64_t i = 0; i < upcoming; ++i) snapshot.addNode(offer.fresh);
  }
  return size;
}

std::string Provisioning::whyUnavailable(const Pool& pool, Time now) const {
  std::string why = backoffs_.explain(pool.group().name, now);
  const auto found = groups_.find(&pool);
  if (!why.empty() || !isStock() || found == groups_.end()) return why;
  const Group& group = found->second;
  const std::int64_t missing =
      group.upcoming() + group.unready.broken - group.request.value_or(Request()).increase;
  if (!context_->settings.health.areTooMany(missing, pool.targetSize() - std::ssize(group.absent)))
    return "";
  return fmt::format("unhealthy, as {} of its nodes are not ready", missing);
}

}  // namespace gpuscale::autoscaler
