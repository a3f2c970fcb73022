#pragma once

#include <set>

#include "autoscaler/loop/node_remover.h"
#include "utilization/planner.h"

namespace gpuscale::autoscaler {

/// Marks unneeded nodes for the scheduler to avoid, and takes the mark off the others, a few in
/// each loop.
class SoftTaints {
 public:
  /// The references must outlive it.
  SoftTaints(Context& context, const utilization::Planner& planner, const NodeRemover& remover)
      : context_(&context), planner_(&planner), remover_(&remover) {}

  /// The Node object has changed.
  void onNode(const kube::Node& node);

  /// Call it after each update of the planner.
  void update(Time now);

 private:
  [[nodiscard]] bool isWrong(estimator::NodeId id) const;
  void review(estimator::NodeId id);

  Context* context_;
  const utilization::Planner* planner_;
  const NodeRemover* remover_;
  /// The nodes that may be wrong, by whether they are unneeded: marks come off first.
  std::set<std::pair<bool, estimator::NodeId>> suspects_;
};

}  // namespace gpuscale::autoscaler
