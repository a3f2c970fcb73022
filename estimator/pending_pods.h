#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "estimator/snapshot.h"

namespace gpuscale::estimator {

/// Pods that wait for a node, by shape.
class PendingPods {
 public:
  struct OldestFirst {
    bool operator()(const kube::PodPtr& a, const kube::PodPtr& b) const;
  };

  using Pods = std::set<kube::PodPtr, OldestFirst>;

  struct Batch {
    ShapePtr shape;
    Pods pods;  ///< Never empty.
  };

  /// Highest priority first, then in the order in which the shapes were first seen.
  using Batches = std::map<std::pair<std::int64_t, std::uint64_t>, Batch>;

  explicit PendingPods(Snapshot& snapshot) : snapshot_(&snapshot) {}

  /// Takes `before` out and puts `after` in. Either may be null.
  void update(const kube::PodPtr& before, const kube::PodPtr& after);

  /// Pods get new shapes here, if their claims, volumes or ties have changed.
  const Batches& batches();
  [[nodiscard]] bool empty() const { return batches_.empty(); }

 private:
  Snapshot* snapshot_;
  Batches batches_;
  std::unordered_map<const kube::Pod*, Batches::key_type> ranks_;  // Of the pods that have Extras.
  std::int64_t withVolumes_ = 0;
  std::uint64_t claimsVersion_ = 0;
  std::uint64_t censusVersion_ = 0;
  std::uint64_t volumesVersion_ = 0;
};

}  // namespace gpuscale::estimator
