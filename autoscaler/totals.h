#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "autoscaler/settings.h"
#include "base/integers.h"
#include "estimator/offer.h"

namespace gpuscale::autoscaler {

/// What a cluster has of each resource that --cores-total, --memory-total and --gpu-total limit.
///
/// Under `stock` a node's GPUs are the units of its GPU resource, and only if it has the GPU label.
/// Under `best` they are its physical cards, however they are offered.
class Totals {
 public:
  /// Of the nodes of `snapshot` that `counts` is true for, or of all of them. `settings` and
  /// `groups` must outlive it.
  Totals(const Settings& settings, const provider::NodeGroups& groups,
         const estimator::Snapshot& snapshot,
         const std::function<bool(const kube::Node&)>& counts = {});

  /// `nodes` may be negative.
  void add(const provider::NodeGroup& group, std::int64_t nodes);

  /// The limits of a cluster of `clusterSize` nodes, with none on the size of one scale-up. Sets
  /// the quotaUse of `offers`, which has one offer for each group.
  [[nodiscard]] estimator::Limits limitsFor(std::span<estimator::Offer> offers,
                                            std::int64_t clusterSize) const;

  /// The minimum that the cluster would fall under without `count` nodes like `node`, if any.
  [[nodiscard]] std::optional<utilization::Blocker> checkRemoval(const kube::Node& node,
                                                                 std::int64_t count = 1) const;
  void remove(const kube::Node& node, std::int64_t count = 1);

 private:
  [[nodiscard]] std::int64_t useOf(const TotalLimit& limit, const kube::Node& node,
                                   const provider::NodeGroup* group) const;

  const Settings* settings_;
  const provider::NodeGroups* groups_;
  std::vector<Int128> amounts_;  // For each of Settings::totals.
};

/// Warns of each --gpu-total that misses a group of its model, or that names no group's model.
void warnOfUncountedGpus(const provider::NodeGroups& groups, const Settings& settings,
                         Warnings& warnings);

}  // namespace gpuscale::autoscaler
