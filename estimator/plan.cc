#include "estimator/plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/integers.h"
#include "estimator/devices/device_book.h"
#include "estimator/filters.h"

namespace gpuscale::estimator {
namespace {

void fillExistingNodes(Snapshot& cluster, std::vector<Demand>& demands, Plan& plan) {
  std::vector<std::size_t> order(demands.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t i, std::size_t j) {
    const Shape& a = *demands[i].shape;
    const Shape& b = *demands[j].shape;
    return a.priority != b.priority ? a.priority > b.priority : a.key < b.key;
  });
  const Snapshot::Fork fork(cluster);
  RoundRobin dealer;
  for (const std::size_t i : order) {
    for (const Share& share : dealer.place(cluster, demands[i], RoundRobin::Onto::kAnyNode)) {
      plan.outcomes[i].placements.push_back({std::nullopt, share.node, share.count, share.grants});
      demands[i].count -= share.count;
    }
  }
  for (Demand& demand : demands) demand.obstacle = cluster.obstacleTo(*demand.shape);
}

/// Pods that share a claim with some that have just been placed can't go to a later purchase.
void strandSharers(const Packing& packing, std::vector<Demand>& demands) {
  std::set<std::optional<kube::Key>> settled;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    if (packing.shares[i].empty()) continue;
    for (const ClaimNeed& need : demands[i].shape->claims) settled.insert(need.shared);
  }
  for (Demand& demand : demands) {
    for (const ClaimNeed& need : demand.shape->claims) {
      if (need.shared && settled.contains(need.shared))
        demand.obstacle = describeFullHome(need, "a new node");
    }
  }
}

void buy(const Purchase& purchase, const Packing& packing, std::vector<Demand>& demands,
         Plan& plan) {
  std::int64_t& bought = plan.newNodes[purchase.offer];
  for (std::size_t i = 0; i < demands.size(); ++i) {
    for (const Share& share : packing.shares[i]) {
      for (std::int64_t k = 0; k < share.nodes; ++k)
        plan.outcomes[i].placements.push_back(
            {purchase.offer, bought + share.node + k, share.count, share.grants});
      demands[i].count -= share.count * share.nodes;
    }
  }
  bought += purchase.nodes;
  strandSharers(packing, demands);
}

std::optional<double> priceOf(const Plan& plan, std::span<const Offer> offers) {
  double total = 0;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (plan.newNodes[i] == 0) continue;
    const std::optional<double>& price = offers[i].pricePerHour;
    if (!price) return std::nullopt;
    total += *price * static_cast<double>(plan.newNodes[i]);
  }
  return total;
}

/// For each resource, how much of it the placed pods need beyond all that the cluster has free.
std::map<ResourceId, Int128> shortfall(const Snapshot& cluster, std::span<const Demand> placed,
                                       std::span<const Offer> offers) {
  const bool anyHasDevices = !cluster.devices().nodesWithSlices().empty() ||
                             std::ranges::any_of(offers, [](const Offer& offer) {
                               return offer.fresh.room.devices() != nullptr;
                             });
  std::map<ResourceId, Int128> needs;
  for (const Demand& demand : placed) {
    for (const Request& request : demand.shape->requests) {
      needs[request.resource] += Int128{request.amount} * demand.count;
    }
  }
  for (const Demand& demand : anyHasDevices ? placed : std::span<const Demand>()) {
    for (const ExtendedResource& resource : demand.shape->extended) needs.erase(resource.id);
  }
  for (const NodeState& state : cluster.nodes()) {
    for (auto& [resource, need] : needs)
      need -= std::max<std::int64_t>(state.room.free(resource), 0);
  }
  std::erase_if(needs, [](const auto& entry) { return entry.second <= 0; });
  return needs;
}

LowerBound lowerBoundOf(const Snapshot& cluster, std::span<const Demand> placed,
                        std::vector<Offer> offers) {
  std::erase_if(offers, [&](const Offer& offer) {
    return offer.size >= offer.maxSize || std::ranges::none_of(placed, [&](const Demand& demand) {
             return demand.count > 0 && capacityOf(offer.fresh, *demand.shape) > 0;
           });
  });
  std::int64_t nodes = 0;
  double price = 0;
  for (const auto& [resource, need] : shortfall(cluster, placed, offers)) {
    Int128 most = 0;
    double lowestUnitPrice = std::numeric_limits<double>::infinity();
    for (const Offer& offer : offers) {
      const std::int64_t free = offer.fresh.room.free(resource);
      if (free <= 0) continue;
      most = std::max<Int128>(most, free);
      lowestUnitPrice =
          std::min(lowestUnitPrice, offer.pricePerHour.value_or(0) / static_cast<double>(free));
    }
    // Some offer has the resource, or the pods would not have been placed.
    nodes = std::max(nodes, static_cast<std::int64_t>(divideUp(need, most)));
    price = std::max(price, lowestUnitPrice * static_cast<double>(need));
  }
  double cheapestNode = offers.empty() ? 0 : std::numeric_limits<double>::infinity();
  for (const Offer& offer : offers) {
    if (!offer.pricePerHour) return {nodes, std::nullopt};
    cheapestNode = std::min(cheapestNode, *offer.pricePerHour);
  }
  return {nodes, std::max(price, cheapestNode * static_cast<double>(nodes))};
}

}  // namespace

Plan makePlan(Snapshot& cluster, std::vector<Demand> demands, std::vector<Offer> offers,
              Limits limits, Policy policy, Random& random, const StockOptions& stock) {
  Plan plan;
  plan.newNodes.resize(offers.size());
  plan.outcomes.resize(demands.size());
  std::vector<Demand> left = demands;
  std::vector<Offer> grown = offers;
  fillExistingNodes(cluster, left, plan);
  const auto first =
      std::ranges::find_if(left, [](const Demand& demand) { return demand.count > 0; });
  // A group that never has an option has the same answer for every pod that is left: no.
  const Reasons refusals =
      first == left.end() ? Reasons() : explainRefusal(*first, offers, limits, cluster.resources());
  std::map<std::string, std::string> whyNotChosen;
  Decision decision;
  do {
    decision = decideScaleUp(cluster, left, grown, limits, policy, stock, random);
    whyNotChosen.insert(decision.outbid.begin(), decision.outbid.end());
    for (std::size_t i = 0; i < decision.purchases.size(); ++i) {
      const Purchase& purchase = decision.purchases[i];
      buy(purchase, decision.packings[i], left, plan);
      grown[purchase.offer].size += purchase.nodes;
      spend(limits, grown[purchase.offer], purchase.nodes);
    }
  } while (!decision.purchases.empty());
  whyNotChosen.insert(refusals.begin(), refusals.end());
  for (std::size_t i = 0; i < offers.size(); ++i) {
    const auto reason = whyNotChosen.find(offers[i].name);
    if (plan.newNodes[i] == 0 && reason != whyNotChosen.end())
      plan.passedOver.emplace_back(*reason);
  }
  for (std::size_t i = 0; i < demands.size(); ++i) {
    if (left[i].count == 0) continue;
    plan.outcomes[i].unplaced = left[i].count;
    plan.outcomes[i].reasons =
        explainRefusal(left[i], grown, limits, cluster.resources(), decision.outbid);
    demands[i].count -= left[i].count;
  }
  plan.pricePerHour = priceOf(plan, offers);
  plan.lowerBound = lowerBoundOf(cluster, demands, std::move(offers));
  return plan;
}

}  // namespace gpuscale::estimator
