#include "estimator/trim.h"

#include <algorithm>
#include <numeric>

#include "estimator/buyer.h"

namespace gpuscale::estimator {
namespace {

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

/// What becomes of `plan` if its nodes all come at once.
Plan replay(Snapshot& cluster, const Errand& errand, const Plan& plan) {
  Wave wave{plan.bill.newNodes, plan.placements};
  const auto buyOnce = [&](const Snapshot& /*cluster*/, const Errand& /*rest*/) {
    return std::exchange(wave, {});
  };
  return planInWaves(cluster, errand, {.buy = buyOnce});
}

bool needsNeighbours(const Demand& pods) {
  return pods.shape->ties.has(Rule::Kind::kJoin);
}

}  // namespace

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

bool dropBrokenGangs(Snapshot& cluster, const Errand& errand, Plan& plan) {
  const Seating seating = seatingOf(errand, plan);
  plan.isGangPlaced = seating.isSeated;
  if (seating.pods == placedBy(plan)) return false;
  trimTo(seating.pods, plan);
  if (std::ranges::none_of(errand.demands, needsNeighbours)) return true;
  Plan checked = replay(cluster, errand, plan);
  for (std::size_t i = 0; i < plan.fates.size(); ++i) {
    if (checked.fates[i].placed < plan.fates[i].placed) plan.fates[i] = checked.fates[i];
  }
  plan.placements = std::move(checked.placements);
  plan.bill.placed = checked.bill.placed;
  dropBrokenGangs(cluster, errand, plan);
  return true;
}

void dropEmptyNodes(Snapshot& cluster, const Errand& errand, Plan& plan) {
  // For each offer and node, first whether it stays, and then how many before it do.
  std::vector<std::vector<std::int64_t>> kept;
  kept.reserve(plan.bill.newNodes.size());
  for (const std::int64_t nodes : plan.bill.newNodes) kept.emplace_back(nodes + 1);
  for (const Placement& spot : plan.placements) {
    if (spot.offer) std::fill_n(&kept[*spot.offer][spot.node], spot.nodes, 1);
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    std::exclusive_scan(kept[i].begin(), kept[i].end(), kept[i].begin(), std::int64_t{0});
    if (!errand.offers[i].zeroOrMax || kept[i].back() == 0) plan.bill.newNodes[i] = kept[i].back();
  }
  for (Placement& spot : plan.placements) {
    if (spot.offer) spot.node = kept[*spot.offer][spot.node];
  }
  plan.bill.pricePerHour.reset();
  const Plan checked = replay(cluster, errand, plan);
  for (std::size_t i = 0; i < plan.fates.size(); ++i)
    plan.fates[i].reasons = checked.fates[i].reasons;
}

}  // namespace gpuscale::estimator
