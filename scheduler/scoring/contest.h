#pragma once

#include <cstdint>
#include <span>

#include "estimator/snapshot.h"
#include "scheduler/profile.h"

namespace gpuscale::scheduler {

class TaskMix;

/// The most that a plugin gives, before its weight.
inline constexpr std::int64_t kMaxScore = 100;

/// The nodes that can take one pod, and what a Scorer may look at.
struct Contest {
  enum class Part : std::uint8_t {
    kAll,
    kOwnMerits,  ///< A scorer that compares the nodes with each other gives no scores.
  };

  const kube::Pod& pod;
  const estimator::Shape& shape;
  std::span<const estimator::NodeId> nodes;  ///< Never empty.
  const estimator::Snapshot& snapshot;
  estimator::ResourceTable& resources;
  const Profile& profile;
  const TaskMix& mix;
  Part part = Part::kAll;

  /// `score(state)` for each of the nodes.
  template <typename Score>
  [[nodiscard]] Scores each(const Score& score) const {
    Scores scores;
    scores.reserve(nodes.size());
    for (const estimator::NodeId id : nodes)
      scores.push_back(static_cast<double>(score(snapshot[id])));
    return scores;
  }

  /// The weighted sums of the profile's scorers.
  [[nodiscard]] Scores totals() const {
    Scores sums(nodes.size());
    for (const auto& [score, weight] : profile.scorers) {
      const Scores scores = score(*this);
      for (std::size_t i = 0; i < scores.size(); ++i)
        sums[i] += static_cast<double>(weight) * scores[i];
    }
    return sums;
  }
};

/// Zero for a resource that the pod does not ask for.
inline std::int64_t requestOf(const estimator::Shape& shape, estimator::ResourceId resource) {
  const auto found = std::ranges::find(shape.requests, resource, &estimator::Request::resource);
  return found == shape.requests.end() ? 0 : found->amount;
}

/// The share of a resource that would be in use with `request` more. The node must have some.
inline double usedShare(const estimator::NodeState& node, estimator::ResourceId resource,
                        std::int64_t request) {
  const Int128 used = Int128{node.allocatable[resource]} - node.room.free(resource) + request;
  return static_cast<double>(used) / static_cast<double>(node.allocatable[resource]);
}

/// Which way a resource's score leans.
enum class Strategy : std::uint8_t { kLeastAllocated, kMostAllocated };

/// LeastAllocated for any name but MostAllocated.
constexpr Strategy strategyNamed(std::string_view name) {
  return name == "MostAllocated" ? Strategy::kMostAllocated : Strategy::kLeastAllocated;
}

struct ResourceStrategy {
  Strategy strategy = Strategy::kLeastAllocated;
  std::int64_t weight = 1;
};

/// By the name of the resource.
using ResourceStrategies = std::map<std::string, ResourceStrategy, std::less<>>;
using ResourceWeights = std::map<std::string, std::int64_t, std::less<>>;

}  // namespace gpuscale::scheduler
