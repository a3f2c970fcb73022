#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "kube/node.h"
#include "kube/volcano.h"
#include "kwok/cluster/memory_cluster.h"
#include "scheduler/profile.h"

namespace gpuscale::simulator {

/// The stand-in for Volcano's `enqueue` action, with one queue that has no quota. It moves a
/// PodGroup from Pending to Inqueue once the cluster's totals cover its `minResources`, and on to
/// Running once it has its quorum.
///
/// - `overcommit`: what is in use, and promised to groups that wait, may exceed the total by a
///   factor.
/// - `proportion`: the minimums of all admitted groups must be within the total.
class VolcanoQueue {
 public:
  VolcanoQueue(kwok::Clock& clock, kwok::MemoryCluster& cluster, scheduler::EnqueuePolicy rules);

  /// Why a pod's PodGroup is held. Empty if it is not.
  [[nodiscard]] std::string explain(const kube::Pod& pod) const;

 private:
  /// By resource, in the units of kube::toAmount.
  using Sums = std::map<std::string, double, std::less<>>;

  /// A place in line: by priority, and then by age.
  struct Ticket {
    std::int64_t negatedPriority = 0;
    Time created;
    kube::Key key;

    std::strong_ordering operator<=>(const Ticket&) const = default;
  };

  struct Gang {
    kube::PodGroupPtr group;  // Null if its pods name one that is not there.
    Ticket ticket;
    Sums minimum;
    Sums allocated;
    std::int64_t bound = 0;
  };

  /// What a PodGroup's minimum would come on top of, for each of the two plugins.
  struct Claims {
    Sums overcommit;
    Sums proportion;
  };

  void onGroup(const kube::PodGroupPtr& before, const kube::PodGroupPtr& after);
  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void countPod(const kube::Pod& pod, int sign);
  void countGang(const Gang& gang, int sign);
  void wake();

  void run();
  void admitNext();
  /// Empty if a PodGroup with this minimum may pass.
  [[nodiscard]] std::string whyHeld(const Sums& minimum) const;
  void setPhase(const kube::PodGroupPtr& group, const char* phase);

  kwok::Clock* clock_;
  kwok::MemoryCluster* cluster_;
  scheduler::EnqueuePolicy rules_;
  bool isWatching_ = false;
  Sums total_;  // Of the ready nodes.
  Claims claims_;
  std::map<kube::Key, Gang> gangs_;
  std::map<Sums, std::set<Ticket>> held_;  // By minimum, since those alike are refused alike.
  std::set<kube::Key> changed_;
  kwok::Timer timer_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
