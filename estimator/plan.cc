#include "estimator/plan.h"

#include <algorithm>
#include <map>

#include "estimator/buyer.h"
#include "estimator/tariff.h"

namespace gpuscale::estimator {
namespace {

std::vector<std::int64_t> placedBy(const Plan& plan) {
  std::vector<std::int64_t> placed(plan.fates.size());
  std::ranges::transform(plan.fates, placed.begin(), &Fate::placed);
  return placed;
}

Seating seatingOf(const Errand& errand, const Plan& plan) {
  std::vector<std::int64_t> pods(errand.demands.size());
  std::ranges::transform(errand.demands, pods.begin(), &Demand::count);
  return seat(errand.gangs, pods, placedBy(plan));
}

/// Takes pods out of the plan, the last ones first, until each demand has `pods`.
void trimTo(const std::vector<std::int64_t>& pods, Plan& plan) {
  for (std::size_t i = plan.placements.size(); i-- > 0;) {
    Placement& spot = plan.placements[i];
    std::int64_t& placed = plan.fates[spot.demand].placed;
    const std::int64_t surplus = std::min(placed - pods[spot.demand], spot.count * spot.nodes);
    if (surplus == 0) continue;
    placed -= surplus;
    plan.bill.placed -= surplus;
    const std::int64_t kept = (spot.count * spot.nodes) - surplus;
    spot.nodes = kept / spot.count;
    Placement last{spot.demand,       spot.offer, spot.node + spot.nodes,
                   kept % spot.count, 1,          spot.grants};
    std::erase_if(last.grants, [&](const Grant& grant) { return grant.pod >= last.count; });
    plan.placements.insert(plan.placements.begin() + static_cast<std::ptrdiff_t>(i),
                           std::move(last));
  }
  std::erase_if(plan.placements,
                [](const Placement& spot) { return spot.count * spot.nodes == 0; });
}

void setPrice(std::span<const Offer> offers, Bill& bill) {
  double total = 0;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (bill.newNodes[i] == 0) continue;
    const std::optional<double>& price = offers[i].pricePerHour;
    if (!price) return;
    total += *price * static_cast<double>(bill.newNodes[i]);
  }
  bill.pricePerHour = total;
}

/// The errand for these pods alone, which are of gangs that are whole or of none.
Errand narrowed(Errand errand, const Seating& seating) {
  std::vector<Gang> gangs = std::exchange(errand.gangs, {});
  for (std::size_t i = 0; i < gangs.size(); ++i) {
    for (const Gang::Part& part : gangs[i].parts)
      errand.demands[part.demand].count -= seating.isSeated[i] ? 0 : part.needed + part.optional;
    if (seating.isSeated[i]) errand.gangs.push_back(std::move(gangs[i]));
  }
  return errand;
}

/// A gang can still break when its nodes all arrive. The plan is then made again without it.
Plan planWithGangsWhole(Snapshot& cluster, const Errand& errand) {
  Plan plan = planInWaves(cluster, errand, bestBuyer());
  const Seating seating = seatingOf(errand, plan);
  if (seating.pods == placedBy(plan)) return plan;
  Plan again = planWithGangsWhole(cluster, narrowed(errand, seating));
  for (std::size_t i = 0; i < plan.fates.size(); ++i) {
    Reasons& reasons = again.fates[i].reasons;
    if (reasons.empty()) reasons = std::move(plan.fates[i].reasons);
  }
  return again;
}

bool isBetter(const Errand& errand, const Plan& plan, const Plan& than) {
  const auto order = compareByPriority(errand.demands, placedBy(plan), placedBy(than));
  if (std::is_neq(order)) return std::is_gt(order);
  return Tariff(errand.offers, errand.demands, errand.limits)
      .isCheaper(plan.bill.newNodes, than.bill.newNodes);
}

}  // namespace

Plan makePlan(Snapshot& cluster, const Errand& errand, Policy policy, Random& random,
              const StockOptions& stock) {
  Plan plan = planInWaves(cluster, errand, stockBuyer(random, stock));
  setPrice(errand.offers, plan.bill);
  const Seating seating = seatingOf(errand, plan);
  const bool areGangsWhole = seating.pods == placedBy(plan);
  if (!areGangsWhole) trimTo(seating.pods, plan);
  plan.isGangPlaced = seating.isSeated;
  if (policy == Policy::kStock) return plan;

  plan.ofStock = plan.bill;
  Plan own = planWithGangsWhole(cluster, errand);
  if (!areGangsWhole && isBetter(errand, plan, own)) {
    Plan ofSameGangs = planWithGangsWhole(cluster, narrowed(errand, seating));
    if (isBetter(errand, ofSameGangs, own)) own = std::move(ofSameGangs);
  }
  if (areGangsWhole && isBetter(errand, plan, own)) {
    plan.values = std::move(own.values);
    return plan;
  }
  setPrice(errand.offers, own.bill);
  own.isGangPlaced = seatingOf(errand, own).isSeated;
  own.ofStock = std::move(plan.bill);
  return own;
}

}  // namespace gpuscale::estimator
