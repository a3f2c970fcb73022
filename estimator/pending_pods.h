#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "estimator/shape.h"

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

  explicit PendingPods(ShapeTable& shapes) : shapes_(&shapes) {}

  /// Takes `before` out and puts `after` in. Either may be null.
  void update(const kube::PodPtr& before, const kube::PodPtr& after);

  [[nodiscard]] const Batches& batches() const { return batches_; }

 private:
  ShapeTable* shapes_;
  Batches batches_;
};

}  // namespace gpuscale::estimator
