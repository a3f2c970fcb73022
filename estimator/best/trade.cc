#include "estimator/best/trade.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/integers.h"
#include "estimator/best/knapsack.h"
#include "estimator/best/shuffle.h"

namespace gpuscale::estimator::best {
namespace {

constexpr std::size_t kKindsToGiveUp = 4;
constexpr std::size_t kKindsToTake = 6;
constexpr std::size_t kNodesInATrade = 3;
constexpr std::size_t kTradesTried = 24;
constexpr std::int64_t kStepsOfOneRound = 60'000'000;

using Kinds = std::vector<std::size_t>;

struct Trade {
  Kinds out;
  Kinds in;
  double saving = 0;
};

Kinds offersByCost(const Model& model) {
  Kinds kinds;
  for (std::size_t i = 0; i < model.kinds.size(); ++i) {
    if (model.kinds[i].offer) kinds.push_back(i);
  }
  std::ranges::stable_sort(kinds, {}, [&](std::size_t i) { return model.kinds[i].cost; });
  return kinds;
}

/// All ways to pick up to kNodesInATrade of `kinds`, each any number of times.
std::vector<Kinds> handsOf(const Kinds& kinds) {
  std::vector<Kinds> hands = {{}};
  for (const std::size_t kind : kinds) {
    for (std::size_t i = 0; i < hands.size(); ++i) {
      if (hands[i].size() == kNodesInATrade) continue;
      hands.push_back(hands[i]);
      hands.back().push_back(kind);
    }
  }
  return hands;
}

/// The batches on new nodes, those that hold least for their cost first.
std::vector<std::size_t> emptiestFirst(const Draft& draft, std::span<const double> values) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < draft.batches().size(); ++i) {
    const Batch& batch = draft.batches()[i];
    const NodeKind& kind = draft.model().kinds[batch.kind];
    if (kind.offer) ranked.emplace_back(valueOf(batch.pattern, values) / kind.cost, i);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> batches(ranked.size());
  std::ranges::transform(ranked, batches.begin(), [](const auto& entry) { return entry.second; });
  return batches;
}

/// For each plain resource, how much the draft's nodes have beyond what its pods ask for.
std::map<ResourceId, Int128> slackOf(const Draft& draft) {
  const Model& model = draft.model();
  std::map<ResourceId, Int128> slack;
  for (std::size_t i = 0; i < model.wanted.size(); ++i) {
    for (const Request& request : model.problem->demands[i].shape->requests)
      slack[request.resource] -= Int128{request.amount} * model.wanted[i];
  }
  for (std::size_t i = 0; i < model.kinds.size(); ++i) {
    const NodeKind& kind = model.kinds[i];
    if (kind.room.devices())
      std::erase_if(slack, [](const auto& entry) { return entry.first > kPodsId; });
    for (auto& [resource, amount] : slack) {
      amount += Int128{std::max<std::int64_t>(kind.room.free(resource), 0)} *
                (kind.offer ? draft.used(i) : kind.nodes);
    }
  }
  return slack;
}

bool isPossible(const Trade& trade, const Draft& draft, const std::map<ResourceId, Int128>& slack) {
  const std::vector<NodeKind>& kinds = draft.model().kinds;
  for (const std::size_t kind : trade.out) {
    if (std::ranges::count(trade.out, kind) > draft.used(kind) ||
        std::ranges::count(trade.in, kind) > 0)
      return false;
  }
  for (const std::size_t kind : trade.in) {
    if (std::ranges::count(trade.in, kind) > kinds[kind].nodes - draft.used(kind)) return false;
  }
  return std::ranges::all_of(slack, [&](const auto& entry) {
    Int128 amount = entry.second;
    for (const std::size_t kind : trade.in) amount += kinds[kind].room.free(entry.first);
    for (const std::size_t kind : trade.out) amount -= kinds[kind].room.free(entry.first);
    return amount >= 0;
  });
}

/// The smallest saving first, as that is the likeliest to work.
std::vector<Trade> listTrades(const Draft& draft, const std::vector<std::size_t>& emptiest,
                              double floor) {
  const Model& model = draft.model();
  Kinds out;
  for (const std::size_t batch : emptiest) {
    const std::size_t kind = draft.batches()[batch].kind;
    if (out.size() < kKindsToGiveUp && std::ranges::count(out, kind) == 0) out.push_back(kind);
  }
  Kinds in = offersByCost(model);
  const Pattern& loosest = draft.batches()[emptiest.front()].pattern;
  std::ranges::stable_partition(in, [&](std::size_t kind) {
    return std::ranges::any_of(
        loosest, [&](const Load& load) { return model.kinds[kind].find(load.demand) != nullptr; });
  });
  in.resize(std::min(in.size(), kKindsToTake));

  const auto costOf = [&](const Kinds& hand) {
    double cost = 0;
    for (const std::size_t kind : hand) cost += model.kinds[kind].cost;
    return cost;
  };
  const std::map<ResourceId, Int128> slack = slackOf(draft);
  const double mostToSave = draft.cost() - (floor * (1 - 1e-6));
  const std::vector<Kinds> takings = handsOf(in);
  std::vector<Trade> trades;
  for (const Kinds& given : handsOf(out)) {
    for (const Kinds& taken : takings) {
      const double saving = costOf(given) - costOf(taken);
      if (saving <= 1e-12 || saving > mostToSave) continue;
      if (Trade trade{given, taken, saving}; isPossible(trade, draft, slack))
        trades.push_back(std::move(trade));
    }
  }
  std::ranges::stable_sort(trades, {}, &Trade::saving);
  return trades;
}

/// True if `trade` leaves no more nodes of any kind than `other` does.
bool asksMore(const Trade& trade, const Trade& other) {
  const auto leavesNoMore = [&](std::size_t kind) {
    return std::ranges::count(trade.in, kind) - std::ranges::count(trade.out, kind) <=
           std::ranges::count(other.in, kind) - std::ranges::count(other.out, kind);
  };
  return std::ranges::all_of(trade.in, leavesNoMore) &&
         std::ranges::all_of(other.out, leavesNoMore);
}

bool tradeOnce(Draft& draft, double floor, std::span<const double> values, Effort& effort) {
  const std::vector<std::size_t> emptiest = emptiestFirst(draft, values);
  if (emptiest.empty()) return false;
  std::vector<Trade> trades;
  for (Trade& trade : listTrades(draft, emptiest, floor)) {
    const auto isEasier = [&](const Trade& other) { return asksMore(trade, other); };
    if (trades.size() < kTradesTried && std::ranges::none_of(trades, isEasier))
      trades.push_back(std::move(trade));
  }
  for (std::size_t i = 0; i < trades.size() && !effort.isSpent(); ++i) {
    Draft trial = draft;
    for (const std::size_t kind : trades[i].out) {
      trial.remove(*std::ranges::find_if(emptiest,
                                         [&](std::size_t at) {
                                           const Batch& batch = trial.batches()[at];
                                           return batch.kind == kind && batch.nodes > 0;
                                         }),
                   1);
    }
    Effort share = effort.part(1.0 / static_cast<double>(trades.size() - i));
    if (!squeezeIn(trial, trades[i].in, values, share) || !trial.isBetterThan(draft)) continue;
    draft = std::move(trial);
    return true;
  }
  return false;
}

}  // namespace

void downsize(Draft& draft) {
  const Model& model = draft.model();
  const Kinds cheapestFirst = offersByCost(model);
  for (std::size_t i = 0, end = draft.batches().size(); i < end; ++i) {
    for (const std::size_t kind : cheapestFirst) {
      Batch batch = draft.batches()[i];
      if (batch.nodes == 0 || model.kinds[kind].cost >= model.kinds[batch.kind].cost) break;
      if (draft.roomFor(kind) == 0 || !holds(model, model.kinds[kind], batch.pattern)) continue;
      const std::int64_t nodes = std::min(batch.nodes, draft.roomFor(kind));
      draft.remove(i, nodes);
      draft.add({kind, nodes, std::move(batch.pattern)});
    }
  }
  draft.tidy();
}

void trade(Draft& draft, double floor, std::span<const double> values, Effort& effort) {
  while (draft.cost() > floor * kCloseEnough) {
    Effort round = effort.upTo(kStepsOfOneRound);
    if (!tradeOnce(draft, floor, values, round)) return;
    downsize(draft);
  }
}

}  // namespace gpuscale::estimator::best
