#include "estimator/buyer.h"

#include <algorithm>
#include <numeric>

#include "estimator/refusal.h"
#include "estimator/stock/decision.h"

namespace gpuscale::estimator {
namespace {

/// Leaves the pods in the snapshot, which is forked.
void fillExistingNodes(Snapshot& cluster, std::vector<Demand>& demands, Wave& wave) {
  if (cluster.nodes().empty()) return;
  std::vector<std::size_t> order(demands.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t i, std::size_t j) {
    const Shape& a = *demands[i].shape;
    const Shape& b = *demands[j].shape;
    return a.priority != b.priority ? a.priority > b.priority : a.key < b.key;
  });
  RoundRobin dealer;
  for (const std::size_t i : order) {
    if (demands[i].count == 0) continue;
    for (Share& share : dealer.place(cluster, demands[i])) {
      wave.placements.push_back(
          {i, std::nullopt, share.node, share.count, 1, std::move(share.grants)});
      demands[i].count -= share.count;
    }
  }
}

void carryOut(const Purchase& purchase, Packing& packing, Errand& rest, Wave& wave) {
  std::int64_t& bought = wave.newNodes[purchase.offer];
  for (const std::size_t i : packing.order) {
    for (Share& share : packing.shares[i]) {
      wave.placements.push_back({i, purchase.offer, bought + share.node, share.count, share.nodes,
                                 std::move(share.grants)});
      rest.demands[i].count -= share.count * share.nodes;
    }
  }
  bought += purchase.nodes;
  rest.offers[purchase.offer].size += purchase.nodes;
  spend(rest.limits, rest.offers[purchase.offer], purchase.nodes);
}

Wave buyLikeAutoscaler(Snapshot& cluster, Errand rest, Random& random,
                       const StockOptions& options) {
  const Snapshot::Fork fork(cluster);
  Wave wave{std::vector<std::int64_t>(rest.offers.size())};
  fillExistingNodes(cluster, rest.demands, wave);
  for (Demand& pods : rest.demands) pods.obstacle = cluster.obstacleTo(*pods.shape);
  const auto isLeft = [](const Demand& pods) { return pods.count > 0; };
  const auto first = std::ranges::find_if(rest.demands, isLeft);
  if (first == rest.demands.end()) return wave;
  // A group that never has an option has the same answer for every pod that is left: no.
  const Reasons refusals = explainRefusal(cluster, *first, rest.offers, rest.limits);
  // Tied pods must have landed before the next decision can be made.
  const bool isTied =
      std::ranges::any_of(rest.demands, [](const Demand& pods) { return pods.shape->isTied(); });
  for (bool goesOn = true; goesOn;) {
    Decision decision =
        decideScaleUp(cluster, rest.demands, rest.offers, rest.limits, options, random);
    for (std::size_t i = 0; i < decision.purchases.size(); ++i)
      carryOut(decision.purchases[i], decision.packings[i], rest, wave);
    wave.passedOver.insert(wave.passedOver.end(), decision.outbid.begin(), decision.outbid.end());
    if (decision.purchases.empty()) wave.vetoed = std::move(decision.outbid);
    goesOn = !decision.purchases.empty() && !isTied && std::ranges::any_of(rest.demands, isLeft);
  }
  wave.passedOver.insert(wave.passedOver.end(), refusals.begin(), refusals.end());
  return wave;
}

}  // namespace

Buyer stockBuyer(Random& random, const StockOptions& options) {
  return {.buy =
              [&](Snapshot& cluster, const Errand& errand) {
                return buyLikeAutoscaler(cluster, errand, random, options);
              },
          .seesSingleCards = false,
          .isThorough = false};
}

}  // namespace gpuscale::estimator
