#include "estimator/stock/balancing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::estimator {
namespace {

constexpr auto kAlwaysIgnoredLabels = std::to_array<std::string_view>(
    {kube::kHostnameLabel, kube::kZoneLabel, "topology.kubernetes.io/region",
     "failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region",
     "beta.kubernetes.io/fluentd-ds-ready", "kops.k8s.io/instancegroup"});

template <typename Map>
std::set<std::string> keysOf(const Map& a, const Map& b) {
  std::set<std::string> keys;
  for (const auto& [key, value] : a) keys.insert(key);
  for (const auto& [key, value] : b) keys.insert(key);
  return keys;
}

/// Each `compare` gives the first difference that matters, or "".
std::string compare(std::string_view what, const kube::ResourceList& a, const kube::ResourceList& b,
                    double memoryRatio, double otherRatio) {
  for (const std::string& name : keysOf(a, b)) {
    const auto show = [&](const kube::ResourceList& list) {
      return list.contains(name) ? list.at(name).toString() : "none";
    };
    const double x = kube::quantityOf(a, name).approximate();
    const double y = kube::quantityOf(b, name).approximate();
    const double ratio = name == kube::kMemory ? memoryRatio : otherRatio;
    if (a.contains(name) != b.contains(name) || std::abs(x - y) > ratio * std::max(x, y))
      return fmt::format("{} {} is {}, against {}", what, name, show(a), show(b));
  }
  return "";
}

std::string compareLabel(const std::string& key, const kube::Node& a, const kube::Node& b) {
  const std::string* x = a.meta.labels.find(key);
  const std::string* y = b.meta.labels.find(key);
  if (x != nullptr && y != nullptr && *x == *y) return "";
  return fmt::format("the label {} is {}, against {}", key, x != nullptr ? quote(*x) : "absent",
                     y != nullptr ? quote(*y) : "absent");
}

/// What DaemonSet pods leave of cpu, memory, storage, and anything else that they ask for.
kube::ResourceList freeOn(const NodeState& fresh) {
  kube::ResourceList requested = {
      {kube::kCpu, {}}, {kube::kMemory, {}}, {kube::kEphemeralStorage, {}}};
  for (const Resident& resident : fresh.residents)
    kube::addTo(requested, resident.pod->spec->totalRequests());
  kube::ResourceList free;
  for (const auto& [name, quantity] : requested) {
    free[name] = kube::quantityOf(fresh.node->allocatable, name);
    free[name] -= quantity;
  }
  return free;
}

std::string compareNodes(const NodeState& one, const NodeState& other, const Balancing& rules) {
  const kube::Node& a = *one.node;
  const kube::Node& b = *other.node;
  std::string found;
  if (!rules.onlyLabels.empty()) {
    for (const std::string& key : rules.onlyLabels) {
      if (found.empty()) found = compareLabel(key, a, b);
    }
    return found;
  }
  found = compare("the capacity of", a.capacity, b.capacity, rules.memoryRatio, 0);
  if (found.empty()) {
    found = compare("allocatable", a.allocatable, b.allocatable, rules.allocatableRatio,
                    rules.allocatableRatio);
  }
  if (found.empty())
    found = compare("free", freeOn(one), freeOn(other), rules.freeRatio, rules.freeRatio);
  if (!found.empty()) return found;
  for (const std::string& key : keysOf(a.meta.labels.entries(), b.meta.labels.entries())) {
    const bool isIgnored = std::ranges::count(kAlwaysIgnoredLabels, key) > 0 ||
                           std::ranges::count(rules.ignoredLabels, key) > 0;
    if (found.empty() && !isIgnored) found = compareLabel(key, a, b);
  }
  return found;
}

std::string comparePods(const Offer& peer, const Offer& leader, std::span<const Demand> demands) {
  std::int64_t unfit = 0;
  for (const Demand& pods : demands) {
    if (pods.count > 0 && pods.obstacle.empty() && leader.takes(*pods.shape) &&
        !peer.takes(*pods.shape))
      unfit += pods.count;
  }
  return unfit == 0 ? "" : fmt::format("it can't take {} of that group's pods", unfit);
}

}  // namespace

Peers findPeers(std::size_t leader, std::span<const Offer> offers, std::span<const Demand> demands,
                const Limits& limits, const Balancing& balancing) {
  Peers peers{{leader}};
  if (!balancing.enabled || offers[leader].zeroOrMax) return peers;
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (i == leader || roomFor(offers[i], limits) == 0) continue;
    std::string difference = compareNodes(offers[i].fresh, offers[leader].fresh, balancing);
    if (difference.empty()) difference = comparePods(offers[i], offers[leader], demands);
    if (difference.empty()) {
      peers.offers.push_back(i);
    } else {
      peers.unlike.emplace_back(offers[i].name, std::move(difference));
    }
  }
  return peers;
}

std::vector<Purchase> balance(std::int64_t nodes, std::span<const std::size_t> peers,
                              std::span<const Offer> offers, Limits limits) {
  std::vector<Purchase> purchases;
  std::set<std::pair<std::int64_t, std::size_t>> bySize;  // With the place among `purchases`.
  for (const std::size_t peer : peers) {
    bySize.emplace(offers[peer].size, purchases.size());
    purchases.push_back({peer, 0});
  }
  nodes = std::min(nodes, roomInCluster(offers[peers.front()], limits));
  while (nodes > 0 && !bySize.empty()) {
    auto smallest = bySize.extract(bySize.begin());
    auto& [size, place] = smallest.value();
    if (size++ >= offers[purchases[place].offer].maxSize) continue;
    ++purchases[place].nodes;
    --nodes;
    bySize.insert(std::move(smallest));
  }
  for (Purchase& purchase : purchases) {
    purchase.nodes = std::min(purchase.nodes, roomInCluster(offers[purchase.offer], limits));
    spend(limits, offers[purchase.offer], purchase.nodes);
  }
  std::erase_if(purchases, [](const Purchase& purchase) { return purchase.nodes == 0; });
  return purchases;
}

}  // namespace gpuscale::estimator
