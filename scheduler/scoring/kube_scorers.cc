#include "scheduler/scoring/kube_scorers.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"

namespace gpuscale::scheduler {
namespace {

using estimator::kCpuId;
using estimator::kMemoryId;
using estimator::NodeState;
using estimator::ResourceId;

/// One resource's part in a score.
struct FitTerm {
  ResourceId resource;
  std::int64_t request;
  ResourceStrategy how;
};

/// For cpu and memory, a container that asks for none counts as asking for a little.
FitTerm fitTermOf(const estimator::Shape& shape, ResourceId id, ResourceStrategy how) {
  if (id == kCpuId) return {id, shape.scoredCpu, how};
  return {id, id == kMemoryId ? shape.scoredMemory : requestOf(shape, id), how};
}

std::int64_t percentOf(const NodeState& node, const FitTerm& term, Strategy strategy) {
  const ResourceId id = term.resource;
  const Int128 allocatable = node.allocatable[id];
  if (allocatable == 0) return 0;
  const Int128 before =
      id == kCpuId || id == kMemoryId ? node.scored[id] : allocatable - node.room.free(id);
  const Int128 used = std::min(before + term.request, allocatable);
  const Int128 part = strategy == Strategy::kMostAllocated ? used : allocatable - used;
  const Int128 scaled = part * kMaxScore;
  const auto narrow = static_cast<std::int64_t>(scaled);  // Which divides several times as fast.
  return narrow == scaled ? narrow / node.allocatable[id]
                          : static_cast<std::int64_t>(scaled / allocatable);
}

bool countsUnasked(std::string_view resource) {
  return resource == kube::kCpu || resource == kube::kMemory || resource == kube::kEphemeralStorage;
}

std::int64_t heightOf(std::span<const CurvePoint> curve, std::int64_t utilization) {
  const auto right = std::ranges::lower_bound(curve, utilization, {}, &CurvePoint::utilization);
  if (right == curve.begin()) return right->score;
  const CurvePoint& left = *std::prev(right);
  if (right == curve.end()) return left.score;
  return left.score + ((right->score - left.score) * (utilization - left.utilization) /
                       (right->utilization - left.utilization));
}

std::int64_t meanFit(const NodeState& node, std::span<const FitTerm> terms) {
  std::int64_t sum = 0;
  std::int64_t weights = 0;
  for (const FitTerm& term : terms) {
    if (node.allocatable[term.resource] == 0) continue;
    sum += term.how.weight * percentOf(node, term, term.how.strategy);
    weights += term.how.weight;
  }
  return weights == 0 ? 0 : sum / weights;
}

/// Unlike the two strategies, it leaves out the resources that score 0, and rounds to the nearest.
std::int64_t meanHeight(const NodeState& node, std::span<const FitTerm> terms,
                        std::span<const CurvePoint> curve) {
  std::int64_t sum = 0;
  std::int64_t weights = 0;
  for (const FitTerm& term : terms) {
    if (node.allocatable[term.resource] == 0) continue;
    const std::int64_t height = heightOf(curve, percentOf(node, term, Strategy::kMostAllocated));
    sum += term.how.weight * height;
    weights += height > 0 ? term.how.weight : 0;
  }
  return weights == 0 ? 0 : ((2 * sum) + weights) / (2 * weights);
}

double deviationOf(std::span<const double> shares) {
  if (shares.size() < 2) return 0;
  if (shares.size() == 2) return std::abs(shares[0] - shares[1]) / 2;
  const auto count = static_cast<double>(shares.size());
  double mean = 0;
  for (const double share : shares) mean += share;
  mean /= count;
  double squares = 0;
  for (const double share : shares) squares += (share - mean) * (share - mean);
  return std::sqrt(squares / count);
}

/// One figure of each node's Standing, scaled so that the highest is kMaxScore.
Scores relativeScores(const Contest& contest, std::int64_t Standing::* figure) {
  if (contest.part == Contest::Part::kOwnMerits) return {};
  Scores scores = contest.each(
      [&](const NodeState& state) { return standingOf(*state.node, *contest.shape.spec).*figure; });
  const double highest = std::ranges::max(scores);
  if (highest == 0) return scores;
  for (double& score : scores) score = std::floor(score * kMaxScore / highest);
  return scores;
}

}  // namespace

Scorer nodeResourcesFit(FitArguments arguments) {
  return [arguments = std::move(arguments)](const Contest& contest) {
    std::vector<FitTerm> terms;
    for (const auto& [name, weight] : arguments.resources) {
      const FitTerm term =
          fitTermOf(contest.shape, contest.resources.idOf(name), {arguments.strategy, weight});
      if (term.request > 0 || countsUnasked(name)) terms.push_back(term);
    }
    return contest.each([&](const NodeState& node) {
      return arguments.curve.empty() ? meanFit(node, terms)
                                     : meanHeight(node, terms, arguments.curve);
    });
  };
}

Scorer balancedAllocation(std::vector<std::string> resources) {
  return [resources = std::move(resources)](const Contest& contest) {
    std::vector<estimator::Request> requests;
    for (const std::string& name : resources) {
      const ResourceId id = contest.resources.idOf(name);
      const std::int64_t amount = requestOf(contest.shape, id);
      if (amount > 0 || countsUnasked(name)) requests.push_back({id, amount});
    }
    // Pods that ask for nothing would all pile onto the node that is best balanced.
    if (std::ranges::all_of(requests, [](const auto& request) { return request.amount == 0; }))
      return Scores(contest.nodes.size());
    std::vector<double> shares;
    return contest.each([&](const NodeState& node) {
      shares.clear();
      for (const auto& [id, amount] : requests) {
        if (node.allocatable[id] > 0) shares.push_back(std::min(usedShare(node, id, amount), 1.0));
      }
      return std::floor((1 - deviationOf(shares)) * kMaxScore);
    });
  };
}

Standing standingOf(const kube::Node& node, const kube::PodSpec& spec) {
  Standing standing{std::ranges::count_if(node.taints, [&](const kube::Taint& taint) {
    return taint.effect == kube::kPreferNoSchedule && !kube::tolerates(spec.tolerations, taint);
  })};
  for (const kube::PreferredTerm& preferred : spec.preferredAffinity) {
    if (preferred.term.matches(node.meta.name, node.meta.labels))
      standing.preference += preferred.weight;
  }
  return standing;
}

Scores taintToleration(const Contest& contest) {
  Scores scores = relativeScores(contest, &Standing::softTaints);
  for (double& score : scores) score = kMaxScore - score;
  return scores;
}

Scores nodeAffinity(const Contest& contest) {
  return relativeScores(contest, &Standing::preference);
}

Scorer nodeResourcesFitPlus(ResourceStrategies resources) {
  return [resources = std::move(resources)](const Contest& contest) {
    std::vector<FitTerm> terms;
    std::int64_t weights = 0;
    for (const auto& [name, how] : resources) {
      const ResourceId id = contest.resources.idOf(name);
      if (requestOf(contest.shape, id) == 0) continue;
      terms.push_back(fitTermOf(contest.shape, id, how));
      weights += how.weight;
    }
    return contest.each([&](const NodeState& node) {
      std::int64_t sum = 0;
      for (const FitTerm& term : terms)
        sum += term.how.weight * percentOf(node, term, term.how.strategy);
      return weights == 0 ? kMaxScore : sum / weights;
    });
  };
}

Scorer scarceResourceAvoidance(std::vector<std::string> scarce) {
  return [scarce = std::move(scarce)](const Contest& contest) {
    return contest.each([&](const NodeState& node) {
      std::int64_t unasked = 0;
      std::int64_t wasted = 0;
      for (ResourceId id = 0; id < node.allocatable.size(); ++id) {
        if (node.allocatable[id] == 0 || requestOf(contest.shape, id) > 0) continue;
        ++unasked;
        wasted += std::ranges::count(scarce, contest.resources.nameOf(id)) > 0 ? 1 : 0;
      }
      return wasted == 0 ? kMaxScore : kMaxScore * (unasked - wasted) / unasked;
    });
  };
}

}  // namespace gpuscale::scheduler
