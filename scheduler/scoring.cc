#include "scheduler/scoring.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"

namespace gpuscale::scheduler {
namespace {

using estimator::kCpuId;
using estimator::kMemoryId;
using estimator::NodeState;
using estimator::Shape;

constexpr std::int64_t kMaxScore = 100;

std::int64_t untoleratedSoftTaints(const kube::Node& node, const kube::PodSpec& spec) {
  return std::ranges::count_if(node.taints, [&](const kube::Taint& taint) {
    return taint.effect == kube::kPreferNoSchedule && !kube::tolerates(spec.tolerations, taint);
  });
}

std::int64_t preferredWeight(const kube::Node& node, const kube::PodSpec& spec) {
  std::int64_t weight = 0;
  for (const kube::PreferredTerm& preferred : spec.preferredAffinity) {
    if (preferred.term.matches(node.meta.name, node.meta.labels)) weight += preferred.weight;
  }
  return weight;
}

/// Scales the values so that the highest is kMaxScore.
void normalize(std::vector<std::int64_t>& values) {
  const std::int64_t highest = std::ranges::max(values);
  if (highest == 0) return;
  for (std::int64_t& value : values) value = value * kMaxScore / highest;
}

}  // namespace

std::int64_t leastAllocated(const NodeState& node, const Shape& pod) {
  std::int64_t sum = 0;
  std::int64_t counted = 0;
  for (const auto& [id, request] :
       {std::pair(kCpuId, pod.scoredCpu), {kMemoryId, pod.scoredMemory}}) {
    const Int128 allocatable = node.allocatable[id];
    if (allocatable == 0) continue;
    const Int128 free = std::max<Int128>(allocatable - node.scored[id] - request, 0);
    sum += static_cast<std::int64_t>(free * kMaxScore / allocatable);
    ++counted;
  }
  return counted == 0 ? 0 : sum / counted;
}

std::int64_t balancedAllocation(const NodeState& node, const Shape& pod) {
  if (pod.cpu == 0 && pod.memory == 0) return 0;  // Or such pods would all pile onto one node.
  if (node.allocatable[kCpuId] == 0 || node.allocatable[kMemoryId] == 0) return kMaxScore;
  const auto usedShare = [&](estimator::ResourceId id, std::int64_t request) {
    const Int128 used = Int128{node.allocatable[id]} - node.room.free(id) + request;
    return std::min(static_cast<double>(used) / static_cast<double>(node.allocatable[id]), 1.0);
  };
  const double deviation =
      std::abs(usedShare(kCpuId, pod.cpu) - usedShare(kMemoryId, pod.memory)) / 2;
  return static_cast<std::int64_t>((1 - deviation) * kMaxScore);
}

std::vector<std::int64_t> scoreNodes(const estimator::Snapshot& snapshot,
                                     std::span<const estimator::NodeId> feasible,
                                     const Shape& pod) {
  std::vector<std::int64_t> taints;
  std::vector<std::int64_t> affinity;
  for (const estimator::NodeId id : feasible) {
    taints.push_back(untoleratedSoftTaints(*snapshot[id].node, *pod.spec));
    affinity.push_back(preferredWeight(*snapshot[id].node, *pod.spec));
  }
  normalize(taints);
  normalize(affinity);
  std::vector<std::int64_t> totals(feasible.size());
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    const NodeState& node = snapshot[feasible[i]];
    totals[i] = leastAllocated(node, pod) + balancedAllocation(node, pod) +
                (3 * (kMaxScore - taints[i])) + (2 * affinity[i]);
  }
  return totals;
}

}  // namespace gpuscale::scheduler
