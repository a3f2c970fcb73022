#include "estimator/buyer.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/text.h"
#include "estimator/best/planner.h"
#include "estimator/refusal.h"

namespace gpuscale::estimator {
namespace {

/// The demands that have pods, in an order that does not depend on the input's.
std::vector<std::size_t> inOrderOfContent(std::span<const Demand> demands) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    if (demands[i].count > 0) order.push_back(i);
  }
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) -> const auto& { return demands[i].shape->key; });
  return order;
}

void listPlacements(const best::Problem& problem, const best::Layout& layout,
                    std::span<const std::size_t> order, Wave& wave) {
  for (const best::Lot& lot : layout.lots) {
    const std::size_t first = lot.offer ? wave.newNodes[*lot.offer] : lot.node;
    if (lot.offer) wave.newNodes[*lot.offer] += lot.nodes;
    Room room = lot.like->room;
    for (const best::Load& load : lot.loads) {
      wave.placements.push_back({order[load.demand], lot.offer, first, load.count, lot.nodes,
                                 room.take(*problem.demands[load.demand].shape, load.count)});
    }
  }
}

std::string whyPassedOver(const best::Problem& problem, const Offer& offer) {
  const auto fits = [&](const Demand& pods) { return offer.takes(*pods.shape); };
  const auto fitting = std::ranges::find_if(problem.demands, fits);
  const Demand& pods = fitting == problem.demands.end() ? problem.demands.front() : *fitting;
  const std::string price =
      offer.pricePerHour ? fmt::format("{:.2f} an hour and ", *offer.pricePerHour) : "";
  const std::string otherwise = fmt::format("no better plan was found with its nodes, at {}{} each",
                                            price, counted(offer.cards, "GPU"));
  return explainRefusal(*problem.cluster, pods, {&offer, 1}, problem.limits, {}, otherwise)
      .front()
      .second;
}

Wave buyBest(const Snapshot& cluster, const Errand& errand) {
  Wave wave{std::vector<std::int64_t>(errand.offers.size())};
  const std::vector<std::size_t> order = inOrderOfContent(errand.demands);
  if (order.empty()) return wave;
  std::vector<Demand> demands;
  std::vector<std::size_t> placeOf(errand.demands.size());
  for (const std::size_t i : order) {
    placeOf[i] = demands.size();
    demands.push_back(errand.demands[i]);
  }
  std::vector<Gang> gangs = errand.gangs;
  for (Gang& gang : gangs) {
    for (Gang::Part& part : gang.parts) part.demand = placeOf[part.demand];
  }

  const best::Problem problem(cluster, demands, errand.offers, errand.limits);
  const best::Solution solution = best::solve(problem, gangs);
  listPlacements(problem, solution.layout, order, wave);
  if (!solution.values.empty()) wave.values.resize(errand.demands.size());
  for (std::size_t i = 0; i < solution.values.size(); ++i)
    wave.values[order[i]] = solution.values[i];
  for (std::size_t i = 0; i < errand.offers.size(); ++i) {
    const Offer& offer = errand.offers[i];
    if (wave.newNodes[i] == 0)
      wave.passedOver.emplace_back(offer.name, whyPassedOver(problem, offer));
  }
  return wave;
}

}  // namespace

Buyer bestBuyer() {
  return {.buy = buyBest};
}

}  // namespace gpuscale::estimator
