#include "autoscaler/loop/scale_up.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "autoscaler/errand_builder.h"
#include "autoscaler/loop/demand.h"
#include "autoscaler/stock_options.h"
#include "base/text.h"
#include "estimator/refusal.h"
#include "estimator/stock/decision.h"
#include "estimator/tariff.h"
#include "estimator/trim.h"

namespace gpuscale::autoscaler {

using estimator::Demand;

Time ScaleUp::run(const std::vector<estimator::Resident>& displaced, std::int64_t clusterSize,
                  Time now) {
  // Dealing the pods out is quick, and is all that `stock` does with the nodes that there are.
  std::optional<estimator::Snapshot::Fork> dealt(std::in_place, context_->state.snapshot());
  UnmetDemand unmet = findUnmetDemand(*context_, displaced, now);
  const bool plans = context_->settings.policy() == estimator::Policy::kBest;
  bool hasGrown = false;
  if (unmet.actFrom > now) {
    dealt->commit();
    return unmet.actFrom;
  }
  if (plans && isPlanWorthMaking(unmet.demands, clusterSize, now)) {
    dealt.reset();
    hasGrown =
        growByPlan(findWholeDemand(*context_, displaced, now), unmet.demands, clusterSize, now);
  } else {
    dealt->commit();
    hasGrown =
        !plans && !unmet.demands.empty() && growLikeAutoscaler(unmet.demands, clusterSize, now);
  }
  if (!hasGrown && context_->narrator) narrateRefusals(unmet.demands, clusterSize, now);
  if (!hasGrown && context_->settings.scaleUp.enforcesMinSize) growToMinSize(clusterSize, now);
  return unmet.actFrom;
}

estimator::Reasons ScaleUp::explain(const Demand& pods, std::int64_t clusterSize, Time now) {
  const auto [offers, limits] = market(clusterSize, now);
  const bool isOfGang = pods.sample && roleOf(*pods.sample) &&
                        context_->settings.policy() == estimator::Policy::kBest;
  return estimator::explainRefusal(context_->state.snapshot(), pods, offers, limits, vetoed_,
                                   isOfGang ? "its gang can't be placed whole" : "");
}

ScaleUp::Market ScaleUp::market(std::int64_t clusterSize, Time now) {
  std::vector<estimator::Offer> all;
  for (const provider::Pool& pool : context_->provider->pools()) {
    all.push_back(context_->offerOf(pool));
    all.back().unavailable = provisioning_->whyUnavailable(pool, now);
  }
  estimator::Limits limits = context_->totals().limitsFor(all, clusterSize);
  if (const std::int64_t most = context_->settings.scaleUp.maxNodesPerScaleUp; most > 0)
    limits.nodesPerScaleUp = most;
  return {std::move(all), std::move(limits)};
}

bool ScaleUp::isPlanWorthMaking(std::span<const Demand> unmet, std::int64_t clusterSize, Time now) {
  if (!context_->state.gangs().heldJobs().empty()) return true;
  if (unmet.empty()) return false;
  const Market open = market(clusterSize, now);
  return std::ranges::any_of(open.offers, [&](const estimator::Offer& offer) {
    return roomFor(offer, open.limits) > 0 &&
           std::ranges::any_of(unmet, [&](const Demand& pods) { return offer.takes(*pods.shape); });
  });
}

bool ScaleUp::growByPlan(estimator::Errand errand, std::vector<Demand>& unmet,
                         std::int64_t clusterSize, Time now) {
  estimator::Snapshot& snapshot = context_->state.snapshot();
  Market open = market(clusterSize, now);
  // What is beyond one scale-up is planned all the same, and is bought in the loops to come.
  std::int64_t allowed = std::exchange(open.limits.nodesPerScaleUp, estimator::kNoLimit);
  errand.offers = std::move(open.offers);
  errand.limits = std::move(open.limits);
  warnOfUnpriced(errand, context_->warnings);
  const estimator::Plan plan = planWarily(errand);

  std::vector<std::int64_t> pods(errand.offers.size());
  for (const estimator::Placement& spot : plan.placements) {
    const Demand& demand = errand.demands[spot.demand];
    if (spot.offer) {
      pods[*spot.offer] += spot.count * spot.nodes;
    } else {
      snapshot.place(spot.node, {demand.shape, spot.count, demand.sample});
    }
  }
  unmet = errand.demands;
  for (std::size_t i = 0; i < unmet.size(); ++i) unmet[i].count -= plan.fates[i].placed;
  std::erase_if(unmet, [](const Demand& demand) { return demand.count == 0; });

  bool hasGrown = false;
  for (std::size_t i = 0; i < errand.offers.size() && allowed > 0; ++i) {
    const std::int64_t planned = plan.bill.newNodes[i];
    if (planned == 0) continue;
    const std::int64_t nodes = errand.offers[i].zeroOrMax ? planned : std::min(planned, allowed);
    std::string why = "for " + counted(pods[i], "pod");
    if (!std::exchange(hasGrown, true) && !plan.passedOver.empty())
      why += "; passed over " + estimator::describe(plan.passedOver);
    grow(context_->provider->pools()[i], nodes, why);
    allowed -= nodes;
  }
  return hasGrown;
}

/// A group that has already failed pods that still wait is used only if the others can't take all,
/// however cheap it is, and the one that failed longest ago first. Otherwise two dead groups would
/// take turns, each backoff ending while the other is tried.
estimator::Plan ScaleUp::planWarily(estimator::Errand& errand) {
  std::multimap<Time, estimator::Offer*> suspects;
  for (estimator::Offer& offer : errand.offers) {
    const std::optional<Time> failure = provisioning_->backoffs().lastFailure(offer.name);
    const auto wasLetDown = [&](const Demand& pods) {
      return pods.sample->meta.created <= failure && offer.takes(*pods.shape);
    };
    if (!failure || !offer.unavailable.empty() || std::ranges::none_of(errand.demands, wasLetDown))
      continue;
    offer.unavailable = "it has failed these pods before";
    suspects.emplace(*failure, &offer);
  }
  const auto options = stockOptionsOf(context_->settings, context_->provider->groups(),
                                      context_->state, context_->warnings);
  const auto plan = [&] {
    return makePlan(context_->state.snapshot(), errand, estimator::Policy::kBest, random_, options);
  };
  estimator::Plan chosen = plan();
  for (const auto& [failure, offer] : suspects) {
    if (std::ranges::equal(chosen.fates, errand.demands, {}, &estimator::Fate::placed,
                           &Demand::count))
      break;
    offer->unavailable.clear();
    estimator::Plan wider = plan();
    if (std::is_gt(compareByPriority(errand.demands, placedBy(wider), placedBy(chosen))))
      chosen = std::move(wider);
  }
  return chosen;
}

bool ScaleUp::growLikeAutoscaler(std::span<const Demand> demands, std::int64_t clusterSize,
                                 Time now) {
  const Settings& settings = context_->settings;
  const auto [offers, limits] = market(clusterSize, now);
  const estimator::Decision decision = estimator::decideScaleUp(
      context_->state.snapshot(), demands, offers, limits,
      stockOptionsOf(settings, context_->provider->groups(), context_->state, context_->warnings),
      random_);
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
  context_->narrate(Topic::kScaleUp, fmt::format("{}: adding {} {}", pool.group().name,
                                                 counted(nodes, "node"), why));
  lastTime_ = context_->clock->now();
  ++count_;
  provisioning_->grow(pool, nodes);
}

void ScaleUp::narrateRefusals(std::span<const Demand> demands, std::int64_t clusterSize, Time now) {
  const std::set<std::uint64_t> told = std::exchange(refusedShapes_, {});
  for (const Demand& demand : demands) {
    refusedShapes_.insert(demand.shape->id);
    if (told.contains(demand.shape->id)) continue;
    context_->narrate(Topic::kRefusal,
                      fmt::format("no group can take {} like {}: {}", counted(demand.count, "pod"),
                                  demand.sample->key().toString(),
                                  estimator::describe(explain(demand, clusterSize, now))));
  }
}

}  // namespace gpuscale::autoscaler
