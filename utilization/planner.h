#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "utilization/removal.h"

namespace gpuscale::utilization {

/// A node group at the time of one loop.
struct GroupState {
  std::string name;
  GroupRules rules;
  std::int64_t minSize = 0;
  std::int64_t size = 0;      ///< Its target.
  std::int64_t removing = 0;  ///< Nodes on their way out that the target still counts.
};

/// The group of a node, or null for a node that is not to be looked at.
using GroupOf = std::function<const GroupState*(const kube::Node&)>;

struct PlannerOptions {
  ClusterRules rules;
  Duration scanInterval = std::chrono::seconds(10);
  Duration recheckTimeout = std::chrono::minutes(5);
  std::int64_t maxParallelism = 10;
};

/// A node that has been unneeded for long enough.
struct RipeNode {
  estimator::NodeId id = 0;
  bool needsDrain = false;
};

/// cluster-autoscaler's scale-down planner: which nodes are unneeded, and since when.
///
/// A node that is too full to be a candidate is not looked at again until an event touches it.
class Planner {
 public:
  Planner(estimator::Snapshot& snapshot, const Guardians& guardians, PlannerOptions options);

  /// Something that a verdict may depend on has changed.
  void noteChange() { ++version_; }

  /// One loop. The snapshot may be forked, with pods and nodes that are on their way.
  void update(const GroupOf& groupOf, Time now);

  /// The nodes that may go now, as far as timers and group minimums say: empty ones first.
  [[nodiscard]] std::vector<RipeNode> ripeNodes(const GroupOf& groupOf, Time now) const;

  [[nodiscard]] bool isUnneeded(estimator::NodeId id) const { return unneeded_.contains(id); }
  [[nodiscard]] std::vector<estimator::NodeId> unneededNodes() const;

  /// The first time after `now` at which a loop could decide otherwise if no event came. Loops
  /// before that may be left out: update() accounts for them.
  [[nodiscard]] std::optional<Time> nextDeadline(Time now) const;

  /// What keeps a node of `group`, by the last update().
  [[nodiscard]] std::vector<Blocker> explain(estimator::NodeId id, const GroupState& group,
                                             Time now) const;

 private:
  /// A failed removal, which is not tried again for a while.
  struct Rest {
    Time until;
    std::uint64_t version = 0;
    std::vector<Blocker> blockers;

    /// As of `atVersion`, another try could only fail in the same way.
    [[nodiscard]] bool isFutile(std::uint64_t atVersion) const;
  };

  struct Candidate {
    std::string uid;
    std::optional<Rest> rest;
  };

  struct Unneeded {
    Time since;
    Time ripeAt;
    Removal removal;
  };

  void takeInChanges();
  void catchUp(Rest& rest, Time now) const;
  std::vector<estimator::NodeId> eligibleNodes(const GroupOf& groupOf, Time now);
  [[nodiscard]] std::vector<Blocker> checkNode(estimator::NodeId id, const GroupState& group,
                                               Time now) const;
  [[nodiscard]] std::size_t unneededLimit() const;

  estimator::Snapshot* snapshot_;
  const Guardians* guardians_;
  PlannerOptions options_;
  std::map<estimator::NodeId, Candidate> candidates_;
  std::map<estimator::NodeId, Unneeded> unneeded_;
  std::uint64_t version_ = 0;
  std::uint64_t versionAtLastUpdate_ = 0;
  Time lastUpdate_;
  bool unneededChanged_ = false;
};

}  // namespace gpuscale::utilization
