#include "estimator/plan.h"

#include <algorithm>
#include <map>

#include "estimator/buyer.h"
#include "estimator/tariff.h"
#include "estimator/trim.h"

namespace gpuscale::estimator {
namespace {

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
  const bool brokeGangs = dropBrokenGangs(cluster, errand, plan);
  if (policy == Policy::kStock) return plan;

  Bill ofStock = plan.bill;
  Plan own = planWithGangsWhole(cluster, errand);
  if (brokeGangs) dropEmptyNodes(cluster, errand, plan);
  if (brokeGangs && isBetter(errand, plan, own)) {
    Plan ofSameGangs = planWithGangsWhole(cluster, narrowed(errand, seatingOf(errand, plan)));
    if (isBetter(errand, ofSameGangs, own)) own = std::move(ofSameGangs);
  }
  if (isBetter(errand, plan, own)) {
    plan.values = std::move(own.values);
    own = std::move(plan);
  }
  setPrice(errand.offers, own.bill);
  own.isGangPlaced = seatingOf(errand, own).isSeated;
  own.ofStock = std::move(ofStock);
  return own;
}

}  // namespace gpuscale::estimator
