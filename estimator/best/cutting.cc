#include "estimator/best/cutting.h"

#include <algorithm>
#include <numeric>

#include "estimator/best/bound.h"
#include "estimator/best/dive.h"
#include "estimator/best/greedy.h"
#include "estimator/best/shuffle.h"
#include "estimator/best/trade.h"

namespace gpuscale::estimator::best {
namespace {

/// Places what is left of `draft`, or as much as it can.
void finish(Draft& draft, std::span<const double> values, Effort& effort) {
  constexpr std::int64_t kMostToSqueezeIn = 64;
  Draft crowded = draft;
  fillHardestFirst(draft, values, effort);
  if (!draft.isWhole() &&
      std::reduce(draft.left().begin(), draft.left().end()) <= kMostToSqueezeIn) {
    Effort share = effort.part(0.1);
    squeezeIn(draft, {}, values, share);
  }
  if (!draft.isWhole()) {
    fillMostPods(crowded, values, effort);
    if (crowded.isBetterThan(draft)) draft = std::move(crowded);
  }
  downsize(draft);
}

double provenFloorOf(const Model& model) {
  std::vector<double> costs(model.problem->offers.size());
  for (std::size_t i = 0; i < costs.size(); ++i) costs[i] = model.problem->tariff.costOf(i);
  return Prover(model, {}, 0).leastCost(costs);
}

/// With one group to buy from, the cost goes in whole nodes.
bool isAt(double floor, const Draft& draft) {
  std::vector<double> costs;
  for (const NodeKind& kind : draft.model().kinds) {
    if (kind.offer) costs.push_back(kind.cost);
  }
  const double step = costs.size() == 1 ? costs.front() * (1 - 1e-6) : floor * 1e-6;
  return draft.isWhole() && draft.cost() <= floor + step;
}

}  // namespace

std::vector<double> placeByPatterns(const Problem& problem, Layout& layout, const Counts& pods,
                                    const Counts& owed, Effort& effort) {
  const Model model(problem, layout, pods, Model::Purpose::kSearch);
  if (model.kinds.empty()) return {};
  const std::vector<double> guesses = model.guessValues();
  const Draft empty(model, owed);
  Draft draft = empty;
  Effort forStart = effort.part(0.2);
  finish(draft, guesses, forStart);

  double floor = provenFloorOf(model);
  std::vector<double> values;
  Effort forDive = effort.part(0.5);
  if (std::optional<Dive> deep = isAt(floor, draft) ? std::nullopt : dive(empty, draft, forDive)) {
    Effort forRest = effort.part(0.2);
    finish(deep->draft, guesses, forRest);
    if (deep->draft.isBetterThan(draft)) draft = std::move(deep->draft);
    if (deep->hasSettled && deep->relaxedCost <= draft.cost())
      floor = std::max(floor, deep->relaxedCost);
    values = std::move(deep->values);
  }
  if (draft.isWhole() && !isAt(floor, draft)) trade(draft, floor, guesses, effort);
  draft.writeTo(layout);
  return values;
}

}  // namespace gpuscale::estimator::best
