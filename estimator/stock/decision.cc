#include "estimator/stock/decision.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "estimator/stock/balancing.h"
#include "estimator/stock/expander.h"
#include "estimator/stock/expanders.h"

namespace gpuscale::estimator {
namespace {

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

std::vector<Packing> packEach(const Snapshot& cluster, std::span<const Purchase> purchases,
                              const Choice& choice) {
  std::vector<Demand> left(choice.demands.begin(), choice.demands.end());
  std::vector<Packing> packings;
  for (const Purchase& purchase : purchases) {
    packings.push_back(
        packLikeAutoscaler(cluster, choice.offers[purchase.offer].fresh, left, purchase.nodes));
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
                       std::span<const Offer> offers, const Limits& limits,
                       const StockOptions& stock, Random& random) {
  std::vector<Option> options;
  std::vector<Peers> peers(offers.size());
  Packing last;  // Only this one is kept, as all of them together could be very large.
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (roomFor(offers[i], limits) == 0) continue;
    peers[i] = findPeers(i, offers, demands, limits, stock.balancing);
    Packing packing = packLikeAutoscaler(cluster, offers[i].fresh, demands,
                                         mostNodesToPack(peers[i], offers, limits));
    if (packing.nodes == 0) continue;
    Option& option = options.emplace_back(Option{i, packing.nodes});
    for (const std::vector<Share>& shares : packing.shares) option.pods.push_back(totalOf(shares));
    last = std::move(packing);
  }
  Decision decision;
  if (options.empty()) return decision;
  const std::size_t lastOffer = options.back().offer;
  const Choice choice{demands, offers, &stock, &random, &decision.outbid};
  // The first expander sees even a lone option, and may drop it.
  for (const Expander expander : stockExpanders(stock)) {
    expander(options, choice);
    if (options.size() <= 1) break;
  }
  if (options.empty()) return decision;

  const Option& chosen = options.front();
  decision.purchases = balance(choice.nodesOf(chosen), peers[chosen.offer].offers, offers, limits);
  if (decision.purchases == std::vector<Purchase>{{lastOffer, last.nodes}}) {
    decision.packings.push_back(std::move(last));
  } else {
    decision.packings = packEach(cluster, decision.purchases, choice);
  }
  explainBalancing(peers[chosen.offer], offers, decision);
  return decision;
}

}  // namespace gpuscale::estimator
