#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "utilization/removal.h"
#include "utilization/rests.h"
#include "utilization/unneeded.h"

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
using RipeNode = UnneededNodes::Ripe;

/// cluster-autoscaler's scale-down planner: which nodes are unneeded, and since when.
///
/// A loop costs what has changed. A node that is too full is not looked at again until an event
/// touches it, nor is one among the Departures while the room for its pods is there. For one that
/// was short of room, only the search for room is repeated.
class Planner {
 public:
  /// What the last update() did.
  struct News {
    std::vector<estimator::NodeId> examined;  ///< Some of them may be gone.
    std::vector<estimator::NodeId> flipped;   ///< Those that became unneeded, or ceased to be.
  };

  Planner(estimator::Snapshot& snapshot, const Guardians& guardians, PlannerOptions options);

  /// Something that a verdict may depend on has changed.
  void noteChange() { rests_.noteChange(); }

  /// A disruption budget may cover pods that it did not.
  void noteNewBudget() { doubtsDepartures_ = true; }

  /// One loop. The snapshot may be forked, with pods and nodes that are on their way.
  void update(const GroupOf& groupOf, Time now);

  [[nodiscard]] const News& news() const { return news_; }

  /// The nodes that may go now, as far as timers and group minimums say: up to `most` empty ones,
  /// and then as many that need a drain.
  [[nodiscard]] std::vector<RipeNode> ripeNodes(const GroupOf& groupOf, std::int64_t most) const;

  [[nodiscard]] bool isUnneeded(estimator::NodeId id) const {
    return unneeded_.find(id) != nullptr;
  }

  /// The first time after `now` at which a loop could decide otherwise if no event came. Loops
  /// before that may be left out: update() accounts for them.
  [[nodiscard]] std::optional<Time> nextDeadline(Time now) const;

  /// What keeps a node of `group`, by the last update().
  [[nodiscard]] std::vector<Blocker> explain(estimator::NodeId id, const GroupState& group,
                                             Time now) const;

 private:
  /// A node that was found underutilized.
  struct Candidate {
    std::string uid;
    std::string group;
  };

  struct Group {
    absl::btree_set<estimator::NodeId> candidates;  // Never empty.
    bool isAtMinSize = false;
  };

  /// The order of trials: empty nodes go first, and then those that were unneeded before.
  struct Turn {
    bool hasPods = false;
    bool isNew = false;
    estimator::NodeId id = 0;

    std::strong_ordering operator<=>(const Turn&) const = default;
  };

  void takeInChanges(Time now);
  void takeInSizes(const GroupOf& groupOf);
  void endRests(Time now);
  void doubt(estimator::NodeId id);
  void doubtMovesTo(estimator::NodeId id);
  void leaveQueue(estimator::NodeId id);
  void forget(estimator::NodeId id);
  void examine(estimator::NodeId id, const GroupOf& groupOf, Time now);
  void makeWayForEmptyNodes(std::size_t limit);
  void tryQueue(const GroupOf& groupOf, std::size_t limit, Time now);
  [[nodiscard]] Usage usageAt(estimator::NodeId id, const GroupState& group, Time now) const;

  estimator::Snapshot* snapshot_;
  const Guardians* guardians_;
  PlannerOptions options_;
  absl::flat_hash_map<estimator::NodeId, Candidate> candidates_;
  std::map<std::string, Group> groups_;
  estimator::NodeSet toExamine_;
  estimator::NodeSet examined_;
  std::set<estimator::NodeId> toExamineNext_;  // Their verdicts hold for one loop only.
  std::set<estimator::NodeId> doubted_;        // Unneeded, if this loop finds them so again.
  absl::btree_set<Turn> queue_;                // The candidates that wait for a trial.
  std::size_t queuedEmptyNodes_ = 0;
  UnneededNodes unneeded_;
  Departures departures_;
  Rests rests_;
  bool doubtsDepartures_ = false;
  std::uint64_t censusVersion_ = 0;
  News news_;
};

}  // namespace gpuscale::utilization
