#include "estimator/best/bound.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "estimator/best/knapsack.h"

namespace gpuscale::estimator::best {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

/// What each measure allows by itself, were the node filled with its densest pod.
double quickCeiling(const NodeKind& kind, std::span<const double> values) {
  double all = 0;
  std::vector<double> densest(kind.capacity.size());
  for (const NodeKind::Guest& guest : kind.guests) {
    const double value = values[guest.demand];
    all += value * static_cast<double>(guest.most);
    for (std::size_t m = 0; m < densest.size() && value > 0; ++m) {
      const auto weight = static_cast<double>(kind.weightsOf(guest)[m]);
      densest[m] = std::max(densest[m], weight > 0 ? value / weight : kEndless);
    }
  }
  for (std::size_t m = 0; m < densest.size(); ++m)
    all = std::min(all, densest[m] * static_cast<double>(kind.capacity[m]));
  return all;
}

/// The least that each pod costs on any new node, where `shareOf` is its share of that node.
template <typename ShareOf>
std::vector<double> cheapestShares(const Model& model, bool isByNodes, const ShareOf& shareOf) {
  std::vector<double> values(model.wanted.size(), kEndless);
  for (const NodeKind& kind : model.kinds) {
    for (const NodeKind::Guest& guest : kind.guests) {
      double& value = values[guest.demand];
      if (kind.offer) value = std::min(value, (isByNodes ? 1 : kind.cost) * shareOf(kind, guest));
    }
  }
  std::ranges::replace(values, kEndless, 0);
  return values;
}

double shareOfScarcest(const NodeKind& kind, const NodeKind::Guest& guest) {
  if (kind.capacity.empty()) return 0;
  const auto m = std::ranges::max_element(kind.pressure) - kind.pressure.begin();
  return static_cast<double>(kind.weightsOf(guest)[m]) / static_cast<double>(kind.capacity[m]);
}

double shareAmongItsLike(const NodeKind& /*kind*/, const NodeKind::Guest& guest) {
  return 1 / static_cast<double>(std::max<std::int64_t>(guest.most, 1));
}

double shareIfAlone(const NodeKind& /*kind*/, const NodeKind::Guest& guest) {
  return guest.most == 1 ? 1 : 0;
}

}  // namespace

Prover::Prover(const Model& model, std::span<const std::vector<double>> hints, std::int64_t steps)
    : model_(&model) {
  std::map<ResourceId, std::vector<double>> requests;
  for (std::size_t i = 0; i < model.wanted.size(); ++i) {
    for (const Request& request : model.problem->demands[i].shape->requests) {
      requests[request.resource].resize(model.wanted.size());
      requests[request.resource][i] = static_cast<double>(request.amount);
    }
  }
  for (const auto& [resource, amounts] : requests) consider(amounts, steps);
  const auto isOffer = [](const NodeKind& kind) { return kind.offer.has_value(); };
  for (const auto shareOf : {shareOfScarcest, shareAmongItsLike, shareIfAlone}) {
    consider(cheapestShares(model, false, shareOf), steps);
    if (std::ranges::count_if(model.kinds, isOffer) > 1)
      consider(cheapestShares(model, true, shareOf), steps);
  }
  for (const std::vector<double>& values : hints) consider(values, 500 * steps);
}

void Prover::consider(std::span<const double> values, std::int64_t steps) {
  constexpr std::size_t kKindsSearched = 128;
  Valuation& valuation = valuations_.emplace_back();
  for (std::size_t i = 0; i < values.size(); ++i)
    valuation.total += values[i] * static_cast<double>(model_->wanted[i]);
  const double margin = valuation.total * 1e-12;  // For rounding.
  Effort endless(kNoLimit);
  Knapsack knapsack(*model_, endless);
  for (const NodeKind& kind : model_->kinds) {
    double ceiling = quickCeiling(kind, values);
    if (steps > 0 && ceiling > 0 && (kind.offer || model_->kinds.size() <= kKindsSearched)) {
      knapsack.reset(kind, model_->wanted, values);
      ceiling = std::min(ceiling, knapsack.ceiling(steps / std::ssize(model_->kinds)));
    }
    valuation.ceilings.push_back(ceiling);
    if (!kind.offer) valuation.total -= ceiling * static_cast<double>(kind.nodes);
  }
  valuation.total -= margin;
}

double Prover::leastCost(std::span<const double> costs) const {
  double least = 0;
  for (const Valuation& valuation : valuations_) {
    std::vector<std::pair<double, double>> sources;  // The cost of a unit, and how many there are.
    for (std::size_t i = 0; i < model_->kinds.size(); ++i) {
      const NodeKind& kind = model_->kinds[i];
      const double ceiling = valuation.ceilings[i];
      if (kind.offer && ceiling > 0)
        sources.emplace_back(costs[*kind.offer] / ceiling,
                             ceiling * static_cast<double>(kind.nodes));
    }
    std::ranges::sort(sources);
    double cost = 0;
    double missing = std::max(valuation.total, 0.0);
    for (const auto& [unitCost, units] : sources) {
      cost += unitCost * std::min(missing, units);
      missing -= std::min(missing, units);
    }
    least = std::max(least, cost);
  }
  return least;
}

}  // namespace gpuscale::estimator::best
