#include "scheduler/scoring/volcano_scorers.h"

#include <algorithm>

#include "base/document/reader.h"
#include "base/error.h"
#include "scheduler/cards.h"

namespace gpuscale::scheduler {
namespace {

using estimator::NodeState;

/// Null if neither its name nor a wildcard is listed.
const ResourceStrategy* strategyFor(const ResourceStrategies& resources, std::string_view name) {
  const ResourceStrategy* longest = nullptr;
  std::size_t length = 0;
  for (const auto& [pattern, how] : resources) {
    if (pattern == name) return &how;
    if (pattern.ends_with('*') && pattern.size() > length &&
        name.starts_with(std::string_view(pattern).substr(0, pattern.size() - 1))) {
      longest = &how;
      length = pattern.size();
    }
  }
  return longest;
}

Scores scoreByStrategies(const Contest& contest, const ResourceStrategies& resources) {
  std::vector<std::pair<estimator::Request, ResourceStrategy>> terms;
  std::int64_t weights = 0;
  for (const estimator::Request& request : contest.shape.requests) {
    const auto* how = strategyFor(resources, contest.resources.nameOf(request.resource));
    if (how == nullptr || how->weight == 0) continue;
    terms.emplace_back(request, *how);
    weights += how->weight;
  }
  if (weights == 0) return Scores(contest.nodes.size());
  return contest.each([&](const NodeState& node) {
    double sum = 0;
    for (const auto& [request, how] : terms) {
      if (node.allocatable[request.resource] == 0) continue;
      const double used = usedShare(node, request.resource, request.amount);
      if (used > 1) return 0.0;
      sum += static_cast<double>(how.weight) *
             (how.strategy == Strategy::kMostAllocated ? used : 1 - used);
    }
    return kMaxScore * sum / static_cast<double>(weights);
  });
}

}  // namespace

std::optional<ResourceStrategies> ownStrategies(const kube::StringMap& annotations) {
  const std::string_view type = annotations.get(kStrategyAnnotation);
  if (type.empty()) return std::nullopt;
  if (type != "MostAllocated" && type != "LeastAllocated") return ResourceStrategies();
  const Strategy strategy = strategyNamed(type);
  try {
    const Document weights = readDocument(annotations.get(kWeightsAnnotation), {});
    ResourceStrategies own;
    for (const auto& [name, weight] : Field(weights).entries()) {
      if (!name.ends_with('*')) own[name] = {strategy, weight.integer()};
    }
    return own;
  } catch (const InputError&) {
    return ResourceStrategies();
  }
}

Scorer resourceStrategyFit(ResourceStrategies resources) {
  return [resources = std::move(resources)](const Contest& contest) {
    const std::optional<ResourceStrategies> own = ownStrategies(contest.pod.meta.annotations);
    return scoreByStrategies(contest, own ? *own : resources);
  };
}

Scorer binpack(const ResourceWeights& resources) {
  ResourceStrategies strategies;
  for (const auto& [name, weight] : resources) {
    if (!name.ends_with('*')) strategies[name] = {Strategy::kMostAllocated, weight};
  }
  return [strategies](const Contest& contest) { return scoreByStrategies(contest, strategies); };
}

Scorer scarceResources(ResourceWeights scarce) {
  return [scarce = std::move(scarce)](const Contest& contest) {
    std::vector<std::pair<estimator::ResourceId, double>> weights;
    double total = 0;
    for (const auto& [name, weight] : scarce)
      total += weights.emplace_back(contest.resources.idOf(name), weight).second;
    return contest.each([&](const NodeState& node) {
      const auto isLacking = [&](const estimator::Request& request) {
        return node.allocatable[request.resource] == 0;
      };
      if (total == 0 || std::ranges::any_of(contest.shape.requests, isLacking)) return 0.0;
      double present = 0;
      for (const auto& [id, weight] : weights) present += node.allocatable[id] > 0 ? weight : 0;
      return kMaxScore * (1 - (present / total));
    });
  };
}

Scores fullestCards(const Contest& contest) {
  return contest.each([&](const NodeState& node) {
    const CardPolicy& policy = contest.profile.cards;
    const estimator::CardRoom* cards = cardsToCheck(node, contest.shape, policy);
    if (cards == nullptr || !cards->hardware().isVgpu) return 0.0;
    estimator::CardRoom after = *cards;
    double sum = 0;
    for (const std::uint32_t card : takeCards(after, *contest.shape.cards, policy)) {
      sum += static_cast<double>(after.use()[card].memory) /
             static_cast<double>(std::max<std::int64_t>(after.hardware().cards[card].memory, 1));
    }
    return kMaxScore * sum;
  });
}

std::vector<WeightedScorer> nodeOrder(const NodeOrderWeights& weights) {
  std::vector<WeightedScorer> scorers = {
      {nodeResourcesFit({}), weights.leastRequested},
      {nodeResourcesFit({.strategy = Strategy::kMostAllocated}), weights.mostRequested},
      {balancedAllocation({kube::kCpu, kube::kMemory, kube::kNvidiaGpu}), weights.balancedResource},
      {nodeAffinity, weights.nodeAffinity},
      {taintToleration, weights.taintToleration}};
  std::erase_if(scorers, [](const WeightedScorer& scorer) { return scorer.weight == 0; });
  return scorers;
}

}  // namespace gpuscale::scheduler
