#include "estimator/scale_up.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "estimator/expander.h"
#include "estimator/filters.h"
#include "estimator/stock/balancing.h"
#include "estimator/stock/expanders.h"

namespace gpuscale::estimator {
namespace {

struct Strategies {
  const Snapshot* cluster;
  decltype(&packLikeAutoscaler) packer;
  std::vector<Expander> expanders;  ///< Each narrows the options that the one before has left.
  Balancing balancing;

  [[nodiscard]] Packing pack(const Offer& offer, std::span<const Demand> demands,
                             std::int64_t maxNodes) const {
    return packer(*cluster, offer.fresh, demands, maxNodes);
  }
};

Strategies strategiesOf(const Snapshot& cluster, Policy policy, const StockOptions& stock) {
  if (policy == Policy::kStock)
    return {&cluster, packLikeAutoscaler, stockExpanders(stock), stock.balancing};
  return {&cluster, packLikeAutoscaler, {keepLeastWaste, keepCheapest, keepFewestGpus, keepFirst}};
}

/// Quotas are left out: cluster-autoscaler applies them only to the option that has won.
std::int64_t mostNodesToPack(const Peers& peers, std::span<const Offer> offers,
                             const Limits& limits) {
  std::int64_t room = 0;
  for (const std::size_t peer : peers.offers) room += offers[peer].maxSize - offers[peer].size;
  return std::min({room, limits.nodesPerScaleUp, limits.nodesInCluster});
}

/// Takes the pods of `packing` off `demands`, and those that share a claim with one of them.
void settle(const Packing& packing, std::vector<Demand>& demands) {
  std::set<std::optional<kube::Key>> claims;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    const std::int64_t placed = totalOf(packing.shares[i]);
    if (placed == 0) continue;
    demands[i].count -= placed;
    for (const ClaimNeed& need : demands[i].shape->claims) claims.insert(need.shared);
  }
  for (Demand& demand : demands) {
    for (const ClaimNeed& need : demand.shape->claims) {
      if (need.shared && claims.contains(need.shared)) demand.count = 0;
    }
  }
}

std::vector<Packing> packEach(const Option& chosen, std::span<const Purchase> purchases,
                              const Choice& choice, const Strategies& strategies) {
  if (purchases.size() == 1 && purchases.front().offer == chosen.offer) return {chosen.packing};
  std::vector<Demand> left(choice.demands.begin(), choice.demands.end());
  std::vector<Packing> packings;
  for (const Purchase& purchase : purchases) {
    packings.push_back(strategies.pack(choice.offers[purchase.offer], left, purchase.nodes));
    settle(packings.back(), left);
  }
  return packings;
}

/// Once the nodes are shared out, the expanders' reasons are not the whole story.
void explainBalancing(const Peers& peers, std::span<const Offer> offers, Decision& decision) {
  const std::string& leader = offers[peers.offers.front()].name;
  for (auto& [group, reason] : decision.outbid) {
    const auto unlike = std::ranges::find(peers.unlike, group, &Reasons::value_type::first);
    if (unlike != peers.unlike.end())
      reason += fmt::format("; not balanced with {}, as {}", leader, unlike->second);
  }
  for (const std::size_t peer : peers.offers) {
    const Offer& offer = offers[peer];
    std::erase_if(decision.outbid, [&](const auto& entry) { return entry.first == offer.name; });
    if (std::ranges::count(decision.purchases, peer, &Purchase::offer) > 0) continue;
    decision.outbid.emplace_back(
        offer.name, fmt::format("at size {}, balancing left it none of the new nodes", offer.size));
  }
}

}  // namespace

Decision decideScaleUp(const Snapshot& cluster, std::span<const Demand> demands,
                       std::span<const Offer> offers, const Limits& limits, Policy policy,
                       const StockOptions& stock, Random& random) {
  const Strategies strategies = strategiesOf(cluster, policy, stock);
  std::vector<Option> options;
  std::vector<Peers> peers(offers.size());
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (roomFor(offers[i], limits) == 0) continue;
    peers[i] = findPeers(i, offers, demands, limits, strategies.balancing);
    Packing packing =
        strategies.pack(offers[i], demands, mostNodesToPack(peers[i], offers, limits));
    if (packing.nodes > 0) options.push_back({i, std::move(packing)});
  }
  Decision decision;
  if (options.empty()) return decision;
  const Choice choice{demands, offers, &stock, &random, &decision.outbid};
  // The first expander sees even a lone option, and may drop it.
  for (const Expander expander : strategies.expanders) {
    expander(options, choice);
    if (options.size() <= 1) break;
  }
  if (options.empty()) return decision;

  Option& chosen = decision.chosen.emplace(std::move(options.front()));
  decision.purchases = balance(choice.nodesOf(chosen), peers[chosen.offer].offers, offers, limits);
  std::int64_t bought = 0;
  for (const Purchase& purchase : decision.purchases) bought += purchase.nodes;
  if (bought < chosen.packing.nodes)
    chosen.packing = strategies.pack(offers[chosen.offer], demands, bought);
  decision.packings = packEach(chosen, decision.purchases, choice, strategies);
  explainBalancing(peers[chosen.offer], offers, decision);
  return decision;
}

Reasons explainRefusal(const Demand& pods, std::span<const Offer> offers, const Limits& limits,
                       const ResourceTable& resources, const Reasons& vetoed) {
  Reasons reasons;
  for (const Offer& offer : offers) {
    std::string reason = whyNot(offer.fresh, *pods.shape, resources);
    if (reason.empty()) reason = pods.obstacle;
    if (reason.empty()) reason = whyClosed(offer, limits);
    const auto veto = std::ranges::find(vetoed, offer.name, &Reasons::value_type::first);
    if (reason.empty() && veto != vetoed.end()) reason = veto->second;
    if (!reason.empty()) reasons.emplace_back(offer.name, std::move(reason));
  }
  return reasons;
}

}  // namespace gpuscale::estimator
