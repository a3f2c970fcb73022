#include "estimator/best/entangled.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/integers.h"
#include "estimator/filters.h"
#include "estimator/topology/gate.h"
#include "estimator/topology/homes.h"

namespace gpuscale::estimator::best {
namespace {

constexpr std::int64_t kStepsOfALook = 10;

/// True if pods of `shape` must be on one node with those of `leader`.
bool follows(const Shape& shape, const Shape& leader) {
  const auto joins = [&](const Rule& rule) {
    return rule.kind == Rule::Kind::kJoin && rule.topologyKey == kube::kHostnameLabel &&
           std::ranges::count(leader.ties.sets, rule.set) > 0;
  };
  const auto isShared = [&](const ClaimNeed& need) {
    return need.shared && std::ranges::count(leader.claims, need.shared, &ClaimNeed::shared) > 0;
  };
  return &shape != &leader && (std::ranges::any_of(shape.ties.rules, joins) ||
                               std::ranges::any_of(shape.claims, isShared));
}

class Weaver {
 public:
  Weaver(const Problem& problem, Layout& layout, Counts pods, std::optional<std::size_t> favourite,
         Effort& effort)
      : problem_(&problem),
        layout_(&layout),
        left_(std::move(pods)),
        favourite_(favourite),
        effort_(&effort),
        site_(*problem.cluster) {
    for (std::size_t lot = 0; lot < layout.lots.size(); ++lot) {
      while (layout.lots[lot].nodes > 1) layout.split(lot, 1);
      const Lot& one = layout.lots[lot];
      ids_.push_back(one.offer ? site_.addNode(*one.like) : one.node);
      for (const Load& load : one.loads) note(shapeOf(load.demand), lot, load.count);
    }
  }

  /// A pod may have to wait for another that it joins, so the demands get turns until none moves.
  void run(std::span<const std::size_t> order) {
    for (bool hasMoved = true; std::exchange(hasMoved, false);) {
      for (const std::size_t demand : order) {
        const std::int64_t before = left_[demand];
        if (before > 0) place(demand, order);
        hasMoved = hasMoved || left_[demand] < before;
      }
    }
  }

 private:
  [[nodiscard]] const Shape& shapeOf(std::size_t demand) const {
    return *problem_->demands[demand].shape;
  }

  void note(const Shape& shape, std::size_t lot, std::int64_t count) {
    site_.addPods(shape, ids_[lot], count);
    homes_.settle(shape, ids_[lot]);
  }

  [[nodiscard]] std::optional<NodeId> homeOf(const Shape& shape) const {
    const std::optional<NodeId> real = problem_->cluster->homeOf(shape);
    const std::optional<NodeId> planned = homes_.of(shape);
    if (real && planned && real != planned) return Snapshot::kNowhere;
    return real ? real : planned;
  }

  void place(std::size_t demand, std::span<const std::size_t> order) {
    const Shape& shape = shapeOf(demand);
    followers_.clear();
    for (const std::size_t other : order) {
      if (left_[other] > 0 && follows(shapeOf(other), shape)) followers_.push_back(other);
    }
    Gate gate(site_, shape);
    std::vector<std::size_t> open;
    for (std::size_t lot = 0; lot < ids_.size(); ++lot) {
      const Lot& one = layout_->lots[lot];
      if (one.room.fits(shape) && admits(*one.like->node, shape)) open.push_back(lot);
    }
    effort_->spend(kStepsOfALook * std::ssize(ids_));
    // With a favourite, a pod that decides for others goes there rather than where there is room.
    const bool decides =
        shape.sharesClaims || !followers_.empty() || shape.ties.has(Rule::Kind::kJoin);
    if (favourite_ && decides && !std::exchange(hasDecided_, true)) buyOne(demand, gate, open);
    for (std::int64_t dealtAt = -1; left_[demand] > 0;) {
      if (std::exchange(dealtAt, gate.floor()) != dealtAt) {
        std::erase_if(open, [&](std::size_t lot) { return !offer(demand, gate, lot); });
      } else if (!buyOne(demand, gate, open)) {
        return;
      }
    }
  }

  /// False if the node has no more use for this demand.
  bool offer(std::size_t demand, Gate& gate, std::size_t lot) {
    const Shape& shape = shapeOf(demand);
    effort_->spend(kStepsOfALook);
    if (left_[demand] == 0 || homeOf(shape).value_or(ids_[lot]) != ids_[lot]) return false;
    const std::int64_t allowed = std::min(gate.allowance(ids_[lot]), left_[demand]);
    if (allowed == 0) return true;
    const std::int64_t count = leavingRoom(demand, layout_->lots[lot].room, allowed);
    if (count == 0) return false;
    layout_->put(*problem_, lot, {demand, count});
    gate.addPods(ids_[lot], count);
    note(shape, lot, count);
    left_[demand] -= count;
    return count == allowed;
  }

  /// How many fit, up to `most`, if each is to have its share of their followers beside it.
  [[nodiscard]] std::int64_t leavingRoom(std::size_t demand, const Room& room,
                                         std::int64_t most) const {
    std::int64_t count = room.capacityFor(shapeOf(demand), most);
    while (count > 1 && !holdsFollowers(demand, room, count, false)) --count;
    return count;
  }

  [[nodiscard]] bool holdsFollowers(std::size_t demand, const Room& room, std::int64_t count,
                                    bool justOneOfEach) const {
    if (followers_.empty() || (shapeOf(demand).sharesClaims && !justOneOfEach)) return true;
    Room trial = room;
    trial.take(shapeOf(demand), count);
    return std::ranges::all_of(followers_, [&](std::size_t follower) {
      const std::int64_t share =
          justOneOfEach ? 1 : divideUp(left_[follower] * count, problem_->demands[demand].count);
      if (trial.capacityFor(shapeOf(follower), share) < share) return false;
      trial.take(shapeOf(follower), share);
      return true;
    });
  }

  bool buyOne(std::size_t demand, Gate& gate, std::vector<std::size_t>& open) {
    const Shape& shape = shapeOf(demand);
    const auto isPerNode = [](const Rule& rule) {
      return rule.topologyKey == kube::kHostnameLabel;
    };
    std::optional<std::tuple<bool, bool, double, std::size_t>> best;
    for (std::size_t i = 0; i < problem_->offers.size() && !homeOf(shape); ++i) {
      const NodeState& fresh = problem_->offers[i].fresh;
      const std::int64_t allowed =
          layout_->roomFor(*problem_, i) > 0 ? gate.allowanceOnNew(fresh) : 0;
      if (allowed == 0) continue;
      // A spread over zones lets more on later. The node's own rules do not.
      const bool isCapped = std::ranges::any_of(shape.ties.rules, [&](const Rule& rule) {
        return isPerNode(rule) || rule.kind == Rule::Kind::kAvoid;
      });
      const std::int64_t count =
          capacityOf(fresh, shape, std::min(left_[demand], isCapped ? allowed : kNoLimit));
      if (count == 0) continue;
      const std::tuple rank(i != favourite_, !holdsFollowers(demand, fresh.room, 1, true),
                            problem_->tariff.costOf(i) / static_cast<double>(count), i);
      best = std::min(best.value_or(rank), rank);
    }
    effort_->spend(kStepsOfALook * std::ssize(problem_->offers));
    if (!best) return false;
    const std::size_t lot = layout_->buy(*problem_, std::get<3>(*best), 1);
    ids_.push_back(site_.addNode(*layout_->lots[lot].like));
    gate.addNode(ids_[lot], *layout_->lots[lot].like);
    const std::int64_t before = left_[demand];
    if (offer(demand, gate, lot)) open.push_back(lot);
    return left_[demand] < before;
  }

  const Problem* problem_;
  Layout* layout_;
  Counts left_;
  std::optional<std::size_t> favourite_;
  Effort* effort_;
  Site site_;
  std::vector<NodeId> ids_;  // Of each lot, in the site.
  Homes homes_;
  std::vector<std::size_t> followers_;  // Of the demand that is being placed.
  bool hasDecided_ = false;
};

/// By priority, and then the pods of which a node takes fewest.
std::vector<std::size_t> inWeavingOrder(const Problem& problem, const Counts& pods) {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::size_t>> ranked;
  for (std::size_t i = 0; i < pods.size(); ++i) {
    if (pods[i] == 0) continue;
    const Shape& shape = *problem.demands[i].shape;
    std::int64_t most = 0;
    for (const Offer& offer : problem.offers)
      most = std::max(most, capacityOf(offer.fresh, shape, 256));
    ranked.emplace_back(-std::int64_t{shape.priority}, most, i);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> order(ranked.size());
  std::ranges::transform(ranked, order.begin(), [](const auto& rank) { return std::get<2>(rank); });
  return order;
}

}  // namespace

void placeEntangled(const Problem& problem, Layout& layout, const Counts& pods, Effort& effort) {
  const std::vector<std::size_t> order = inWeavingOrder(problem, pods);
  if (order.empty()) return;
  const Layout start = layout;
  Weaver(problem, layout, pods, std::nullopt, effort).run(order);
  for (std::size_t i = 0; i < problem.offers.size() && !effort.isSpent(); ++i) {
    const auto fits = [&](std::size_t demand) {
      return problem.offers[i].takes(*problem.demands[demand].shape);
    };
    if (start.roomFor(problem, i) <= 0 || std::ranges::none_of(order, fits)) continue;
    Layout other = start;
    Weaver(problem, other, pods, i, effort).run(order);
    if (other.isBetterThan(problem, layout)) layout = std::move(other);
  }
}

}  // namespace gpuscale::estimator::best
