#include <algorithm>
#include <map>
#include <numeric>

#include "estimator/buyer.h"
#include "estimator/filters.h"
#include "estimator/refusal.h"
#include "estimator/round_robin.h"
#include "estimator/topology/gate.h"

namespace gpuscale::estimator {
namespace {

class Waves {
 public:
  Waves(Snapshot& cluster, const Errand& errand, const Buyer& buyer)
      : cluster_(&cluster),
        fork_(cluster),
        errand_(&errand),
        buyer_(&buyer),
        rest_(errand),
        firstNew_(cluster.nodes().size()) {
    plan_.bill.newNodes.resize(errand.offers.size());
    plan_.fates.resize(errand.demands.size());
    for (Demand& pods : rest_.demands) {
      isTied_ = isTied_ || pods.shape->isTied();
      mayMiss_ = mayMiss_ || pods.shape->ties.has(Rule::Kind::kSpread);
      if (buyer.seesSingleCards || !pods.shape->withoutCards) continue;
      pods.shape = pods.shape->withoutCards;
      mayMiss_ = isBlind_ = true;
    }
  }

  Plan run() && {
    while (playOne()) rest_.gangs.clear();
    for (std::size_t i = 0; i < plan_.fates.size(); ++i) {
      plan_.bill.placed += plan_.fates[i].placed;
      if (plan_.fates[i].placed < errand_->demands[i].count) explain(i);
    }
    for (std::size_t i = 0; i < errand_->offers.size(); ++i) {
      const auto reason = passedOver_.find(errand_->offers[i].name);
      if (plan_.bill.newNodes[i] == 0 && reason != passedOver_.end())
        plan_.passedOver.emplace_back(*reason);
    }
    return std::move(plan_);
  }

 private:
  /// False if another wave would be of no use.
  bool playOne() {
    Wave wave = buyer_->buy(*cluster_, rest_);
    passedOver_.insert(wave.passedOver.begin(), wave.passedOver.end());
    vetoed_ = std::move(wave.vetoed);
    if (plan_.values.empty()) plan_.values = std::move(wave.values);
    std::vector<std::int64_t> meant(rest_.demands.size());
    for (const Placement& spot : wave.placements) meant[spot.demand] += spot.count * spot.nodes;
    const bool isAll = std::ranges::equal(meant, rest_.demands, {}, {}, &Demand::count);
    for (std::size_t i = 0; i < meant.size() && buyer_->isThorough; ++i)
      rest_.demands[i].count = meant[i];

    const std::int64_t before = podsLeft();
    const bool isLast = !mayMiss_ && (isAll || !isTied_) && bought_.empty();
    if (isLast) {
      for (Placement& spot : wave.placements) record(std::move(spot));
    } else {
      settle(wave);
    }
    for (std::size_t i = 0; i < wave.newNodes.size(); ++i) {
      plan_.bill.newNodes[i] += wave.newNodes[i];
      rest_.offers[i].size += wave.newNodes[i];
      spend(rest_.limits, rest_.offers[i], wave.newNodes[i]);
    }
    return !isLast && podsLeft() > 0 && podsLeft() < before;
  }

  [[nodiscard]] std::int64_t podsLeft() const {
    std::int64_t pods = 0;
    for (const Demand& demand : rest_.demands) pods += demand.count;
    return pods;
  }

  void record(Placement spot) {
    rest_.demands[spot.demand].count -= spot.count * spot.nodes;
    plan_.fates[spot.demand].placed += spot.count * spot.nodes;
    plan_.placements.push_back(std::move(spot));
  }

  /// For pods that are on a node of the snapshot, which may be one that was bought.
  void record(std::size_t demand, NodeId node, std::int64_t count, Grants grants) {
    Placement spot{demand, std::nullopt, node, count, 1, std::move(grants)};
    if (node >= firstNew_) std::tie(spot.offer, spot.node) = bought_[node - firstNew_];
    record(std::move(spot));
  }

  [[nodiscard]] Demand some(std::size_t demand, std::int64_t count) const {
    return {errand_->demands[demand].shape, count, errand_->demands[demand].sample};
  }

  void put(std::size_t demand, NodeId node, std::int64_t count) {
    count = (*cluster_)[node].room.capacityFor(*errand_->demands[demand].shape, count);
    if (count > 0) record(demand, node, count, cluster_->place(node, some(demand, count)));
  }

  /// Adds the wave's nodes to the snapshot, and its pods as far as they can go there.
  void settle(const Wave& wave) {
    std::vector<NodeId> firstOf;
    for (std::size_t offer = 0; offer < wave.newNodes.size(); ++offer) {
      firstOf.push_back(cluster_->nodes().size());
      for (std::int64_t i = 0; i < wave.newNodes[offer]; ++i) {
        cluster_->addNode(errand_->offers[offer].fresh);
        bought_.emplace_back(offer, plan_.bill.newNodes[offer] + i);
      }
    }
    std::vector<std::size_t> order;
    std::map<std::size_t, std::map<NodeId, std::int64_t>> waiting;
    for (const Placement& spot : wave.placements) {
      const Shape& shape = *errand_->demands[spot.demand].shape;
      const bool waits = shape.ties.has(Rule::Kind::kSpread) || shape.ties.has(Rule::Kind::kJoin);
      if (waits && !waiting.contains(spot.demand)) order.push_back(spot.demand);
      const NodeId first = spot.node + (spot.offer ? firstOf[*spot.offer] : 0);
      for (NodeId node = first; node < first + spot.nodes; ++node) {
        if (waits) {
          waiting[spot.demand][node] += spot.count;
        } else {
          put(spot.demand, node, spot.count);
        }
      }
    }
    untilStuck(order, [&](std::size_t demand) { dealAsMeant(demand, waiting[demand]); });
    if (!mayMiss_) return;
    order.clear();
    for (const Placement& spot : wave.placements) {
      if (std::ranges::count(order, spot.demand) == 0) order.push_back(spot.demand);
    }
    untilStuck(order, [&](std::size_t demand) { dealAnywhere(demand); });
  }

  template <typename Deal>
  void untilStuck(std::span<const std::size_t> order, const Deal& deal) {
    for (std::int64_t before = kNoLimit; podsLeft() < std::exchange(before, podsLeft());) {
      for (const std::size_t demand : order) {
        if (rest_.demands[demand].count > 0) deal(demand);
      }
    }
  }

  void dealAsMeant(std::size_t demand, std::map<NodeId, std::int64_t>& meant) {
    const Shape& shape = *errand_->demands[demand].shape;
    const Site site(*cluster_);
    Gate gate(site, shape);
    const auto capacityOf = [&](NodeId node) {
      const auto found = meant.find(node);
      return found == meant.end() ? 0 : (*cluster_)[node].room.capacityFor(shape, found->second);
    };
    for (const Share& share :
         RoundRobin().deal({.count = rest_.demands[demand].count, .gate = &gate},
                           cluster_->nodes().size(), capacityOf)) {
      put(demand, share.node, share.count);
      meant[share.node] -= share.count;
    }
  }

  void dealAnywhere(std::size_t demand) {
    const Demand pods = some(demand, rest_.demands[demand].count);
    for (Share& share : RoundRobin().place(*cluster_, pods))
      record(demand, share.node, share.count, std::move(share.grants));
  }

  void explain(std::size_t demand) {
    Demand pods = errand_->demands[demand];
    pods.obstacle = cluster_->obstacleTo(*pods.shape);
    const char* otherwise =
        isBlind_ && pods.shape->withoutCards
            ? "no single card has room, but the sums of a node's Volcano resources do, and "
              "cluster-autoscaler sees only those"
            : "";
    plan_.fates[demand].reasons =
        explainRefusal(*cluster_, pods, rest_.offers, rest_.limits, vetoed_, otherwise);
  }

  Snapshot* cluster_;
  Snapshot::Fork fork_;
  const Errand* errand_;
  const Buyer* buyer_;
  Errand rest_;  // As the buyer sees it.
  NodeId firstNew_;
  std::vector<std::pair<std::size_t, std::size_t>>
      bought_;  // Offer and number, from `firstNew_` on.
  bool isTied_ = false;
  bool isBlind_ = false;
  bool mayMiss_ = false;  // Pods may not get the places that they are meant to.
  std::map<std::string, std::string> passedOver_;
  Reasons vetoed_;
  Plan plan_;
};

}  // namespace

Plan planInWaves(Snapshot& cluster, const Errand& errand, const Buyer& buyer) {
  return Waves(cluster, errand, buyer).run();
}

}  // namespace gpuscale::estimator
