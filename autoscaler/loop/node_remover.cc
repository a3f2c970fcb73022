#include "autoscaler/loop/node_remover.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/loop/calls.h"

namespace gpuscale::autoscaler {

using namespace std::chrono_literals;
using kwok::Done;
using kwok::Status;

NodeRemover::NodeRemover(Context& context)
    : context_(&context),
      steps_(*context.clock, "remove a node", std::bind_front(&NodeRemover::step, this)) {}

void NodeRemover::remove(const std::string& name, provider::Pool& pool, bool drains) {
  removals_[name] = {&pool, drains, context_->clock->now()};
  steps_.mark(name);
}

void NodeRemover::release(const std::string& name, provider::Pool& pool) {
  removals_[name] = {.pool = &pool, .failure = "an earlier removal was cut short"};
  steps_.mark(name);
}

void NodeRemover::onChange(const std::string& name) {
  if (removals_.contains(name)) steps_.mark(name);
}

utilization::Drain NodeRemover::drainOf(estimator::NodeId id) const {
  const utilization::Guardians& guardians = context_->state.guardians();
  return utilization::planDrain(context_->state.snapshot()[id], guardians,
                                utilization::BudgetLedger(guardians),
                                context_->settings.planner.rules.drain, context_->clock->now());
}

void NodeRemover::step(const std::string& name, const Done& done) {
  const auto entry = removals_.find(name);
  const std::optional<estimator::NodeId> id = context_->state.snapshot().find(name);
  if (entry == removals_.end() || !id) {
    finish(name);
    return done({});
  }
  Removal& removal = entry->second;
  const kube::NodePtr node = context_->state.snapshot()[*id].node;
  const bool goes = removal.failure.empty();
  const Time settled = removal.started + context_->settings.scaleDown.delayAfterTaint;
  if (node->hasTaint(kube::kToBeDeletedTaint) != goes) return setTaint(node, goes, done);
  if (!goes) {
    context_->narrate(Topic::kKept, fmt::format("{} stays: {}", name, removal.failure));
    finish(name);
  } else if (context_->clock->now() < settled) {
    steps_.markAt(name, settled);
  } else {
    return drain(*id, removal, done);
  }
  done({});
}

void NodeRemover::setTaint(const kube::NodePtr& node, bool tainted, const Done& done) {
  const auto edited = kube::copyOf(*node);
  edited->removeTaint(kube::kToBeDeletedTaint);
  if (tainted)
    edited->taints.push_back(
        autoscalerTaint(kube::kToBeDeletedTaint, kube::kNoSchedule, context_->clock->now()));
  if (context_->settings.scaleDown.cordons) edited->unschedulable = tainted;
  // The event of this write brings on the next step.
  context_->cluster->update(node, edited, kwok::Cluster::Part::kMetadataAndSpec,
                            kwok::statusOnly(done));
}

void NodeRemover::drain(estimator::NodeId id, Removal& removal, const Done& done) {
  const ScaleDownSettings& settings = context_->settings.scaleDown;
  const estimator::NodeState& state = context_->state.snapshot()[id];
  const std::string name = state.node->meta.name;
  const Time now = context_->clock->now();
  if (!std::exchange(removal.isChecked, true)) {
    // The scheduler may have bound a pod before it saw the taint.
    utilization::Drain plan = drainOf(id);
    std::ranges::move(plan.awaited, std::back_inserter(plan.blockers));
    if (!plan.blockers.empty() || (!removal.drains && !plan.toMove.empty())) {
      fail(name, plan.blockers.empty() ? "it is no longer empty"
                                       : plan.blockers.front().describeFor(name));
      return done({});
    }
  }
  std::vector<kube::PodPtr> toEvict;
  bool isEmpty = true;
  for (const estimator::Resident& resident : state.residents) {
    if (utilization::staysWithItsNode(*resident.pod) ||
        utilization::isLongTerminating(*resident.pod, now)) {
      continue;
    }
    isEmpty = false;
    if (!resident.pod->meta.deleted) toEvict.push_back(resident.pod);
  }
  if (isEmpty) return deleteNode(*state.node, removal, done);

  Time deadline = removal.started + settings.delayAfterTaint + settings.maxEvictionTime;
  if (toEvict.empty())
    deadline += std::chrono::seconds(settings.maxGracefulTerminationSeconds) + 30s;
  if (now > deadline) {
    fail(name, toEvict.empty()
                   ? "its pods did not end in time"
                   : toEvict.front()->key().toString() + " could not be evicted in time");
    return done({});
  }
  if (now < removal.nextEviction) toEvict.clear();
  if (now >= removal.nextEviction) removal.nextEviction = now + 10s;
  steps_.markAt(name, removal.nextEviction);
  // A refusal is no failure of this step: it is asked again until the deadline.
  const Done evicted = kwok::joinAll(toEvict.size(), [done](const Status&) { done({}); });
  for (const kube::PodPtr& pod : toEvict) context_->cluster->evict(*pod, evicted);
}

void NodeRemover::deleteNode(const kube::Node& node, const Removal& removal, const Done& done) {
  const auto deleted = [this, name = node.meta.name, done](const Status& status) {
    if (status.ok()) {
      finish(name);
    } else {
      fail(name, status.message);
    }
    done({});
  };
  callProvider(
      *context_->clock, *removal.pool, provider::kDeleteNodes,
      [&](Done answer) { removal.pool->remove({node.providerId}, std::move(answer)); },
      lifetime_.guard(deleted));
}

void NodeRemover::fail(const std::string& name, const std::string& why) {
  removals_.at(name).failure = why;
  lastFailure_ = context_->clock->now();
  steps_.mark(name);
}

void NodeRemover::finish(const std::string& name) {
  if (removals_.erase(name) > 0) context_->pacer.runAtNextTick();
}

kube::Taint autoscalerTaint(const char* key, const char* effect, Time now) {
  return {key, std::to_string(now.time_since_epoch() / 1s), effect};
}

}  // namespace gpuscale::autoscaler
