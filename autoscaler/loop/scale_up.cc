#include "autoscaler/loop/scale_up.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/stock_options.h"
#include "base/text.h"

namespace gpuscale::autoscaler {

using estimator::Demand;

void ScaleUp::run(std::span<const Demand> demands, std::int64_t clusterSize, Time now) {
  if (!demands.empty() && growForPods(demands, clusterSize, now)) return;
  if (context_->narrator) narrateRefusals(demands, clusterSize, now);
  if (context_->settings.scaleUp.enforcesMinSize) growToMinSize(clusterSize, now);
}

estimator::Reasons ScaleUp::explain(const Demand& pods, std::int64_t clusterSize, Time now) {
  const auto [offers, limits] = market(clusterSize, now);
  return estimator::explainRefusal(pods, offers, limits, context_->state.snapshot().resources(),
                                   vetoed_);
}

ScaleUp::Market ScaleUp::market(std::int64_t clusterSize, Time now) {
  std::vector<estimator::Offer> all;
  for (const provider::Pool& pool : context_->provider->pools()) {
    all.push_back(context_->offerOf(pool));
    const auto backoff = backoffs_.find(pool.group().name);
    if (backoff == backoffs_.end()) continue;
    const Time end = backoff->second.lastFailure + backoff->second.duration;
    if (end <= now) continue;
    all.back().unavailable = fmt::format("backed off for {} more, since {}",
                                         formatDuration(end - now), backoff->second.cause);
    context_->pacer.runFrom(end);
  }
  estimator::Limits limits = context_->totals().limitsFor(all, clusterSize);
  if (const std::int64_t most = context_->settings.scaleUp.maxNodesPerScaleUp; most > 0)
    limits.nodesPerScaleUp = most;
  return {std::move(all), std::move(limits)};
}

bool ScaleUp::growForPods(std::span<const Demand> demands, std::int64_t clusterSize, Time now) {
  const Settings& settings = context_->settings;
  const auto [offers, limits] = market(clusterSize, now);
  const estimator::Decision decision = estimator::decideScaleUp(
      context_->state.snapshot(), demands, offers, limits, settings.policy(),
      stockOptionsOf(settings, context_->provider->groups(), context_->state, warnings_), random_);
  vetoed_ = decision.purchases.empty() ? decision.outbid : estimator::Reasons();
  for (std::size_t i = 0; i < decision.purchases.size(); ++i) {
    std::int64_t pods = 0;
    for (const auto& shares : decision.packings.at(i).shares) pods += totalOf(shares);
    std::string why = "for " + counted(pods, "pod");
    if (i == 0 && !decision.outbid.empty())
      why += "; passed over " + estimator::describe(decision.outbid);
    const estimator::Purchase& purchase = decision.purchases[i];
    grow(context_->provider->pools()[purchase.offer], purchase.nodes, why);
  }
  return !decision.purchases.empty();
}

void ScaleUp::growToMinSize(std::int64_t clusterSize, Time now) {
  const auto [offers, limits] = market(clusterSize, now);
  for (std::size_t i = 0; i < offers.size(); ++i) {
    provider::Pool& pool = context_->provider->pools()[i];
    const std::int64_t missing =
        std::min(pool.group().minSize - pool.targetSize(), roomFor(offers[i], limits));
    if (missing <= 0) continue;
    grow(pool, missing, "to reach its minSize");
    return;
  }
}

void ScaleUp::grow(provider::Pool& pool, std::int64_t nodes, const std::string& why) {
  const std::string& name = pool.group().name;
  context_->narrate(fmt::format("{}: adding {} {}", name, counted(nodes, "node"), why));
  ++resizes_;
  lastTime_ = context_->clock->now();
  ++count_;
  pool.increase(nodes, lifetime_.guard([this, name](const kwok::Status& status) {
    --resizes_;
    if (status.ok()) {
      context_->runAgain();
    } else {
      backOff(name, status.message);
    }
  }));
}

void ScaleUp::backOff(const std::string& group, const std::string& cause) {
  const ScaleUpSettings& settings = context_->settings.scaleUp;
  const Time now = context_->clock->now();
  Backoff& backoff = backoffs_[group];
  const bool isRepeat =
      !backoff.cause.empty() && now - backoff.lastFailure <= settings.backoffReset;
  backoff = {
      now, isRepeat ? std::min(2 * backoff.duration, settings.maxBackoff) : settings.initialBackoff,
      cause};
  context_->narrate(fmt::format("{}: backed off for {}, since {}", group,
                                formatDuration(backoff.duration), cause));
  context_->pacer.runAtNextTick();
}

void ScaleUp::narrateRefusals(std::span<const Demand> demands, std::int64_t clusterSize, Time now) {
  const std::set<std::uint64_t> told = std::exchange(refusedShapes_, {});
  for (const Demand& demand : demands) {
    refusedShapes_.insert(demand.shape->id);
    if (told.contains(demand.shape->id)) continue;
    context_->narrate(fmt::format("no group can take {} like {}: {}", counted(demand.count, "pod"),
                                  demand.sample->key().toString(),
                                  estimator::describe(explain(demand, clusterSize, now))));
  }
}

}  // namespace gpuscale::autoscaler
