#include "estimator/best/problem.h"

#include <algorithm>
#include <map>

#include "estimator/filters.h"

namespace gpuscale::estimator::best {
namespace {

/// The demands that are of one set of pods, and those whose rules refer to it.
struct Parties {
  std::vector<std::size_t> members;
  std::vector<std::size_t> watchers;
  bool isLocal = true;

  /// A shape that avoids only its own kind is simply limited to one pod on a node.
  [[nodiscard]] bool clash() const {
    return !watchers.empty() && !members.empty() && (members.size() > 1 || members != watchers);
  }
};

std::vector<Parties> partiesTo(std::span<const Demand> demands) {
  std::map<SetId, std::size_t> places;
  std::vector<Parties> all;
  const auto of = [&](SetId set) -> Parties& {
    const auto [entry, isNew] = places.try_emplace(set, all.size());
    return isNew ? all.emplace_back() : all[entry->second];
  };
  for (std::size_t i = 0; i < demands.size(); ++i) {
    for (const Rule& rule : demands[i].shape->ties.rules) {
      Parties& parties = of(rule.set);
      parties.watchers.push_back(i);
      parties.isLocal = parties.isLocal && isLocal(rule);
    }
    for (const SetId set : demands[i].shape->ties.sets) of(set).members.push_back(i);
  }
  return all;
}

}  // namespace

bool isLocal(const Rule& rule) {
  return rule.kind == Rule::Kind::kAvoid && rule.topologyKey == kube::kHostnameLabel;
}

Problem::Problem(const Snapshot& inCluster, std::span<const Demand> forDemands,
                 std::span<const Offer> fromOffers, Limits withinLimits)
    : cluster(&inCluster),
      demands(forDemands),
      offers(fromOffers),
      limits(std::move(withinLimits)),
      tariff(offers, demands, limits),
      clashes(demands.size()) {
  for (const Demand& pods : demands) isEntangled.push_back(pods.shape->sharesClaims);
  std::uint64_t bit = 1;  // It is 0 once all 64 are given out.
  for (const Parties& parties : partiesTo(demands)) {
    if (parties.isLocal && !parties.clash()) continue;
    if (parties.isLocal && bit != 0) {
      for (const std::size_t i : parties.members) clashes[i].marks |= bit;
      for (const std::size_t i : parties.watchers) clashes[i].avoids |= bit;
      bit <<= 1U;
      continue;
    }
    for (const std::size_t i : parties.members) isEntangled[i] = true;
    for (const std::size_t i : parties.watchers) isEntangled[i] = true;
  }
}

Layout::Layout(const Problem& problem)
    : placed(problem.demands.size()),
      bought(problem.offers.size()),
      banned(problem.offers.size()),
      limits(problem.limits) {
  const std::vector<NodeState>& nodes = problem.cluster->nodes();
  for (NodeId id = 0; id < nodes.size(); ++id) {
    const auto fits = [&](const Demand& pods) { return capacityOf(nodes[id], *pods.shape, 1) > 0; };
    if (std::ranges::any_of(problem.demands, fits) && !nodes[id].node->unschedulable)
      lots.push_back({.like = &nodes[id], .node = id, .room = nodes[id].room});
  }
  std::ranges::stable_sort(
      lots, {}, [](const Lot& lot) -> const std::string& { return lot.like->node->meta.name; });
}

std::size_t Layout::buy(const Problem& problem, std::size_t offer, std::int64_t nodes) {
  const NodeState& fresh = problem.offers[offer].fresh;
  lots.push_back({.like = &fresh, .offer = offer, .nodes = nodes, .room = fresh.room});
  bought[offer] += nodes;
  spend(limits, problem.offers[offer], nodes);
  return lots.size() - 1;
}

std::size_t Layout::split(std::size_t lot, std::int64_t nodes) {
  if (lots[lot].nodes == nodes) return lot;
  lots[lot].nodes -= nodes;
  lots.push_back(lots[lot]);
  lots.back().nodes = nodes;
  return lots.size() - 1;
}

void Layout::put(const Problem& problem, std::size_t lot, Load load) {
  Lot& target = lots[lot];
  target.room.take(*problem.demands[load.demand].shape, load.count);
  if (!target.loads.empty() && target.loads.back().demand == load.demand) {
    target.loads.back().count += load.count;
  } else {
    target.loads.push_back(load);
  }
  placed[load.demand] += load.count * target.nodes;
}

bool Layout::isBetterThan(const Problem& problem, const Layout& other) const {
  const auto order = compareByPriority(problem.demands, placed, other.placed);
  return std::is_eq(order) ? problem.tariff.isCheaper(bought, other.bought) : std::is_gt(order);
}

std::int64_t Layout::roomFor(const Problem& problem, std::size_t offer) const {
  const Offer& group = problem.offers[offer];
  if (banned[offer]) return 0;
  return std::min(estimator::roomFor(group, problem.limits) - bought[offer],
                  roomInCluster(group, limits));
}

}  // namespace gpuscale::estimator::best
