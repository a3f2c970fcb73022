#include "provider/faults/injector.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::provider {
namespace {

using kwok::Done;
using kwok::Status;
using Code = Status::Code;

constexpr Duration kSpotLifetime = std::chrono::minutes(5);
/// Twice cluster-autoscaler's deadline.
constexpr Duration kCallDelay = std::chrono::seconds(10);

const char* outcomeOf(FaultKind fate) {
  if (fate == FaultKind::kStockout) return "can't be had";
  if (fate == FaultKind::kNeverRegister) return "will never register";
  return fate == FaultKind::kNeverReady ? "will never be Ready" : "will never have GPUs";
}

}  // namespace

Injector::Injector(const PoolContext& context, RecordStore& store, Fleet& fleet)
    : context_(&context),
      store_(&store),
      fleet_(&fleet),
      edge_(*context.clock, [this] { refresh(); }),
      losses_(*context.clock, "preempt a node", std::bind_front(&Injector::preemptLater, this)) {}

void Injector::refresh() {
  const Time now = context_->clock->now();
  if (const std::optional<Time> edge = nextEdge(schedule(), now)) edge_.runBy(*edge);
  const auto isDue = [&](const ArmedFault& armed) {
    return armed.isYetToStrike() && armed.start() <= now;
  };
  if (std::ranges::any_of(schedule(), isDue)) strikeAtStart();
  fleet_->markAll();
  for (const auto& [number, node] : fleet_->nodes()) onRegistered(number);
}

void Injector::onRegistered(std::int64_t number) {
  const auto kindOf = [](const ArmedFault& armed) { return armed.fault.kind; };
  if (std::ranges::count(schedule(), FaultKind::kPreempt, kindOf) > 0) losses_.mark(number);
}

void Injector::add(const Fault& fault, Done done) {
  const auto change = [this,
                       armed = ArmedFault{fault, context_->clock->now(),
                                          ArmedFault::Source::kCommand}](Record& record) -> Status {
    if (armed.fault.needsCards() && context_->groups->cardsOf(*context_->group) == 0)
      return {Code::kInvalid, fmt::format("{} has no GPUs, so it can't have {}",
                                          context_->group->name, nameOf(armed.fault.kind))};
    std::erase_if(record.faults, [&](const ArmedFault& old) {
      return old.source == armed.source && old.fault.kind == armed.fault.kind;
    });
    record.faults.push_back(armed);
    return {};
  };
  edit(change, fault.kind, "added " + describe(fault), std::move(done));
}

void Injector::clear(FaultKind kind, Done done) {
  const auto change = [kind](Record& record) {
    std::erase_if(record.faults, [&](const ArmedFault& armed) {
      return armed.fault.kind == kind && armed.source == ArmedFault::Source::kCommand;
    });
    for (ArmedFault& armed : record.faults) {
      if (armed.fault.kind == kind) armed.source = ArmedFault::Source::kCleared;
    }
    return Status();
  };
  edit(change, kind, fmt::format("cleared {}", nameOf(kind)), std::move(done));
}

void Injector::edit(RecordStore::Edit change, FaultKind kind, std::string message, Done done) {
  store_->edit(std::move(change), [this, kind, message = std::move(message),
                                   done = std::move(done)](const Status& status) {
    if (status.ok()) {
      report(kind, 0, message);
      refresh();
    }
    done(status);
  });
}

CallFault Injector::onCall(std::string_view rpc) {
  CallFault outcome;
  for (const ArmedFault& armed : schedule()) {
    const Fault& fault = armed.fault;
    if (fault.kind != FaultKind::kRpcDelay && fault.kind != FaultKind::kRpcError) continue;
    if (!fault.covers(rpc) || !armed.isOn(context_->clock->now()) ||
        !context_->dice.hits(armed, calls_++))
      continue;
    if (fault.kind == FaultKind::kRpcDelay) {
      outcome.delay = std::max(outcome.delay, fault.delay.value_or(kCallDelay));
    } else {
      outcome.failure = {Code::kUnavailable, "gpuscale injected the fault rpcError"};
    }
  }
  if (outcome.delay > Duration())
    report(FaultKind::kRpcDelay, 1,
           fmt::format("{} is answered after {}", rpc, formatDuration(outcome.delay)));
  if (!outcome.failure.ok()) report(FaultKind::kRpcError, 1, fmt::format("{} fails", rpc));
  return outcome;
}

std::int64_t Injector::drawQuota() {
  std::int64_t most = kMaxGroupSize;
  for (const ArmedFault& armed : schedule()) {
    if (armed.fault.kind == FaultKind::kQuota && armed.isOn(context_->clock->now()) &&
        context_->dice.hits(armed, calls_++))
      most = std::min(most, armed.fault.capacity.value_or(0));
  }
  return most;
}

void Injector::drawFates(Record& record, std::span<const std::int64_t> added) const {
  if (record.faults.empty()) return;
  std::int64_t held =
      record.instances.size() - std::ssize(added) - record.countOf(FaultKind::kStockout);
  for (const std::int64_t number : added) {
    const std::optional<FaultKind> fate = drawFate(record, number, held);
    if (fate) record.fates[*fate].append(number);
    if (fate != FaultKind::kStockout) ++held;
  }
}

/// `held` instances have a machine so far. Of several fates, the one that comes first in a boot
/// wins.
std::optional<FaultKind> Injector::drawFate(const Record& record, std::int64_t number,
                                            std::int64_t held) const {
  using enum FaultKind;
  const Time now = context_->clock->now();
  for (const ArmedFault& armed : record.faults) {
    if (armed.fault.kind == kStockout && held >= armed.fault.capacity.value_or(0) &&
        armed.isOn(now) && context_->dice.hits(armed, number))
      return kStockout;
  }
  for (const FaultKind kind : {kNeverRegister, kNeverReady, kNoGpus}) {
    if (context_->dice.anyHits(record.faults, kind, number, now)) return kind;
  }
  return std::nullopt;
}

void Injector::reportFates(std::span<const std::int64_t> added) const {
  for (const auto& [fate, numbers] : store_->record().fates) {
    const std::int64_t count =
        std::ranges::count_if(added, std::bind_front(&NumberSet::contains, &numbers));
    if (count == 0) continue;
    report(fate, count,
           fmt::format("{} of {} {}", count, counted(std::ssize(added), "new instance"),
                       outcomeOf(fate)));
  }
}

/// One write takes the nodes and notes that it did, so no restart can make a fault strike twice.
void Injector::strikeAtStart() {
  if (std::exchange(isStriking_, true)) return;
  const auto choose = [this](Record& record) {
    std::vector<std::int64_t> victims;
    for (ArmedFault& armed : record.faults) {
      if (!armed.isYetToStrike() || armed.start() > context_->clock->now()) continue;
      armed.hasStruck = true;
      for (const auto& [number, node] : fleet_->nodes()) {
        if (context_->dice.hits(armed, number)) victims.push_back(number);
      }
    }
    return victims;
  };
  preempt(choose, [this](const Status& status) {
    isStriking_ = false;
    if (status.ok()) return refresh();
    edge_.runBy(context_->clock->now() + std::chrono::seconds(1));
  });
}

/// For a node that has registered while a preempt is on.
void Injector::preemptLater(std::int64_t number, const Done& done) {
  const auto node = fleet_->nodes().find(number);
  if (node == fleet_->nodes().end() || !store_->record().instances.contains(number))
    return done({});
  const Time now = context_->clock->now();
  for (const ArmedFault& armed : schedule()) {
    if (!armed.hasStruck || !armed.isOn(now) || !context_->dice.hits(armed, number)) continue;
    const Time due = node->second->meta.created + armed.fault.delay.value_or(kSpotLifetime);
    if (due <= now) return preempt([number](const Record&) { return std::vector{number}; }, done);
    if (due < armed.end()) losses_.markAt(number, due);
  }
  done({});
}

void Injector::preempt(Victims choose, Done done) {
  const auto lost = std::make_shared<std::map<std::int64_t, kube::NodePtr>>();
  const auto change = [this, choose = std::move(choose), lost](Record& record) {
    lost->clear();
    for (const std::int64_t number : choose(record)) {
      const auto node = fleet_->nodes().find(number);
      if (node == fleet_->nodes().end() || !record.instances.contains(number)) continue;
      lost->insert(*node);
      record.erase(number);
    }
    return Status();
  };
  store_->edit(change, [this, lost, done = std::move(done)](const Status& status) {
    for (const auto& [number, node] : *lost) {
      fleet_->mark(number);
      if (status.ok())
        context_->report(FaultKind::kPreempt, 1, node->meta.name + " is preempted", node);
    }
    done(status);
  });
}

}  // namespace gpuscale::provider
