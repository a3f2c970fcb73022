#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "autoscaler/loop/soft_taints.h"

namespace gpuscale::autoscaler {

/// By node name.
using KeptNodes = std::map<std::string, std::vector<utilization::Blocker>>;

/// The loop's selling half: has the planner find unneeded nodes, marks them for the scheduler to
/// avoid, and removes them as cooldowns and parallelism allow.
class ScaleDown {
 public:
  explicit ScaleDown(Context& context);

  /// Takes every event, after the ClusterState has.
  void onEvent(const kube::ObjectPtr& before, const kube::ObjectPtr& after);

  /// Takes the nodes that are being removed out of the forked snapshot, and returns their pods.
  std::vector<estimator::Resident> imagineRemovalsDone();

  /// `heldUntil`: nothing is removed before then, though timers run.
  void run(Time heldUntil, Time now);

  /// What keeps each node of a group, by the last run.
  KeptNodes explain(Time now);

  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  using GroupStates = std::map<const provider::Pool*, utilization::GroupState>;

  [[nodiscard]] GroupStates groupStates() const;
  void releaseLeftovers();
  std::vector<utilization::RipeNode> withinLimits(const std::vector<utilization::RipeNode>& ripe,
                                                  const GroupStates& groups);
  void startRemovals(const std::vector<utilization::RipeNode>& ripe, Time now);
  [[nodiscard]] bool hasLimitsAcrossNodes() const;
  [[nodiscard]] std::vector<utilization::Blocker> explain(estimator::NodeId id,
                                                          const GroupStates& groups,
                                                          Time now) const;
  void narrateKeptNode(estimator::NodeId id, const GroupStates& groups, Time now);

  Context* context_;
  utilization::Planner planner_;
  NodeRemover remover_;
  SoftTaints softTaints_;
  std::map<estimator::NodeId, utilization::Blocker> held_;  // Ripe, and kept by withinLimits().
  std::optional<Time> lastRemoval_;
  std::int64_t count_ = 0;
  bool hasRun_ = false;
  std::map<estimator::NodeId, std::string> toldOfKept_;
};

}  // namespace gpuscale::autoscaler
