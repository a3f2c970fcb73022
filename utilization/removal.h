#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimator/policy.h"
#include "estimator/round_robin.h"
#include "utilization/departures.h"
#include "utilization/drain.h"
#include "utilization/usage.h"

namespace gpuscale::utilization {

/// The settings that a node group can override, with cluster-autoscaler's defaults.
struct GroupRules {
  double utilizationThreshold = 0.5;
  double gpuUtilizationThreshold = 0.5;
  Duration unneededTime = std::chrono::minutes(10);
  Duration unreadyTime = std::chrono::minutes(20);
  bool ignoreDaemonSets = false;

  [[nodiscard]] double thresholdFor(const Usage& usage) const {
    return usage.isGpuNode ? gpuUtilizationThreshold : utilizationThreshold;
  }
  [[nodiscard]] bool isTooFull(const Usage& usage) const {
    return usage.deciding && usage.deciding->share > thresholdFor(usage);
  }
};

/// The settings that hold for the whole cluster.
struct ClusterRules {
  estimator::Policy policy = estimator::Policy::kStock;
  std::string gpuLabel;
  std::vector<std::string> accelerators;
  bool ignoreMirrorPods = false;
  bool removesUnreadyNodes = true;
  bool stockReadsCounters = true;
  DrainOptions drain;

  /// cluster-autoscaler takes a node that still lacks its GPUs for unready too.
  [[nodiscard]] bool countsAsReady(const kube::Node& node) const;

  [[nodiscard]] UsageOptions usageOptions(const GroupRules& group, Time now) const {
    return {gpuLabel,         accelerators, group.ignoreDaemonSets,
            ignoreMirrorPods, now,          stockReadsCounters};
  }
};

/// What keeps a node before its pods are looked at: an annotation, or being too full.
std::vector<Blocker> checkEligibility(const estimator::NodeState& node, const Usage& usage,
                                      const GroupRules& group, const ClusterRules& rules);

Blocker atMinSize(const std::string& group, std::int64_t minSize);

/// A DaemonSet's pod or a mirror pod, which needs no other node.
inline bool staysWithItsNode(const kube::Pod& pod) {
  return pod.isDaemonSetPod() || pod.isMirror();
}

/// True if the node has nothing that would have to move or that blocks.
bool isEmpty(const estimator::NodeState& node);

/// Its pods can change with no event on it: some are imagined, or terminating.
bool isInFlux(const estimator::NodeState& node);

/// The pods of a node that only want of room keeps, if room is all that they need elsewhere.
struct Shortage {
  std::vector<Move> wanted;
  std::size_t stuck = 0;  ///< The one that has found none.

  [[nodiscard]] Blocker blocker() const;
};

/// The result of trying to remove one node.
struct Removal {
  Drain drain;           ///< It can go if this has no blockers.
  bool isRisky = false;  ///< It needs more disruptions at once than a budget has left.
  bool stands = false;   ///< It has joined the Departures.
  std::optional<Shortage> shortage;
};

/// Tries removals one after another. Each success stays in force for the later ones: the node is no
/// longer a destination, its pods take room elsewhere, and their budgets are spent. Everything is
/// undone when the trial is destroyed, but for what has joined the Departures.
class RemovalTrial {
 public:
  enum class Keep : std::uint8_t {
    kNothing,
    kWhatStands,  ///< A success that depends only on this node and on room elsewhere.
  };

  RemovalTrial(estimator::Snapshot& snapshot, const Guardians& guardians, Departures& departures,
               const DrainOptions& options, Time now);

  Removal tryRemoving(estimator::NodeId id, Keep keep = Keep::kNothing);

  /// The search for room alone, for a node that has not changed. It updates `shortage.stuck`.
  bool isStillShort(estimator::NodeId id, Shortage& shortage);

  /// Only the drain rules, with nothing moved.
  [[nodiscard]] Drain inspect(estimator::NodeId id) const;

 private:
  struct Seating {
    std::vector<Move> moves;
    std::optional<std::size_t> stuck;  ///< The first of the wanted moves that can't be made.
    bool takesOnlyRoom = true;
  };

  Seating seat(estimator::NodeId id, std::span<const Move> wanted);
  [[nodiscard]] bool isSettled(estimator::NodeId id) const;
  void hideDepartures();

  estimator::Snapshot* snapshot_;
  const Guardians* guardians_;
  Departures* departures_;
  bool hasHiddenDepartures_ = false;
  DrainOptions options_;
  Time now_;
  estimator::Snapshot::Fork fork_;
  BudgetLedger ledger_;
  estimator::RoundRobin dealer_;
};

}  // namespace gpuscale::utilization
