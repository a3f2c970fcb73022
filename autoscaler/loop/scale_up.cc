#include "autoscaler/loop/scale_up.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::autoscaler {

using estimator::Demand;

void ScaleUp::run(std::span<const Demand> demands, std::int64_t clusterSize, Time now) {
  if (!demands.empty() && growForPods(demands, clusterSize, now)) return;
  if (context_->narrator) narrateRefusals(demands, clusterSize, now);
  if (context_->settings.scaleUp.enforcesMinSize) growToMinSize(clusterSize, now);
}

estimator::Reasons ScaleUp::explain(const Demand& pods, std::int64_t clusterSize, Time now) {
  return estimator::explainRefusal(pods, offers(now), limits(clusterSize),
                                   context_->state.snapshot().resources());
}

std::vector<estimator::Offer> ScaleUp::offers(Time now) {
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
  return all;
}

estimator::Limits ScaleUp::limits(std::int64_t clusterSize) const {
  const std::int64_t perScaleUp = context_->settings.scaleUp.maxNodesPerScaleUp;
  return {perScaleUp == 0 ? estimator::kNoLimit : perScaleUp,
          context_->settings.roomInCluster(clusterSize)};
}

bool ScaleUp::growForPods(std::span<const Demand> demands, std::int64_t clusterSize, Time now) {
  const estimator::Decision decision =
      estimator::decideScaleUp(context_->state.snapshot(), demands, offers(now),
                               limits(clusterSize), context_->settings.policy(), random_);
  if (!decision.chosen) return false;
  std::int64_t pods = 0;
  for (const auto& shares : decision.chosen->packing.shares) pods += totalOf(shares);
  grow(context_->provider->pools()[decision.chosen->offer], decision.chosen->packing.nodes,
       fmt::format("for {}{}{}", counted(pods, "pod"),
                   decision.outbid.empty() ? "" : "; passed over ", toString(decision.outbid)));
  return true;
}

void ScaleUp::growToMinSize(std::int64_t clusterSize, Time now) {
  const std::vector<estimator::Offer> all = offers(now);
  for (std::size_t i = 0; i < all.size(); ++i) {
    provider::Pool& pool = context_->provider->pools()[i];
    const std::int64_t missing =
        std::min(pool.group().minSize - pool.targetSize(), limits(clusterSize).nodesInCluster);
    if (missing <= 0 || !all[i].unavailable.empty()) continue;
    grow(pool, missing, "to reach its minSize");
    return;
  }
}

void ScaleUp::grow(provider::Pool& pool, std::int64_t nodes, const std::string& why) {
  const std::string& name = pool.group().name;
  context_->narrate(fmt::format("{}: adding {} {}", name, counted(nodes, "node"), why));
  isResizing_ = true;
  lastTime_ = context_->clock->now();
  ++count_;
  pool.increase(nodes, lifetime_.guard([this, name](const kwok::Status& status) {
    isResizing_ = false;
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
                                  toString(explain(demand, clusterSize, now))));
  }
}

std::string toString(const estimator::Reasons& reasons) {
  std::string text;
  for (const auto& [group, reason] : reasons) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : " | ", group, reason);
  }
  return text;
}

}  // namespace gpuscale::autoscaler
