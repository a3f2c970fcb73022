#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "kube/volcano.h"
#include "kwok/cluster/cluster.h"
#include "simulator/result/gpu_meter.h"
#include "simulator/result/result.h"

namespace gpuscale::simulator {

/// On all that a live run makes, pods included.
inline constexpr const char* kScenarioLabel = "gpuscale/scenario";

/// True if the pod is being evicted or preempted.
bool isEvicted(const kube::PodPtr& pod);

/// Pods that agree in this are turned down alike, so one of them is explained for all: their spec,
/// their namespace, their gang, and the cards that their annotations allow.
using Likeness = std::tuple<kube::PodSpecPtr, std::string, std::string, std::string>;
Likeness likenessOf(const kube::Pod& pod);

/// Works a Result out from a cluster's watch events alone.
class Recorder {
 public:
  using Explain = std::function<estimator::Reasons(const kube::Pod&)>;

  enum class Scope : std::uint8_t {
    kAllPods,  ///< Of which those that run already at time zero have no wait.
    kOwnPods,  ///< Those with the kScenarioLabel, on a cluster that others use too.
  };

  /// Time zero is now. `groups` must outlive it.
  Recorder(kwok::Clock& clock, kwok::Cluster& cluster, const provider::NodeGroups& groups,
           Scope scope = Scope::kAllPods);

  [[nodiscard]] bool counts(const kube::Pod& pod) const;

  /// The key under which a result lists the pod.
  [[nodiscard]] std::string workloadOf(const kube::Pod& pod) const;

  /// How many of the pods that run have an end.
  [[nodiscard]] std::int64_t podsToEnd() const { return podsToEnd_; }

  /// When a pod last ran to its end.
  [[nodiscard]] Time lastCompletion() const { return lastCompletion_; }

  /// The most nodes that the groups have had.
  [[nodiscard]] std::int64_t peakNodes() const { return allNodes_.peak(); }

  /// The result of a run that ends at `end`, no earlier than the last event.
  [[nodiscard]] Result finish(Time end, const Explain& explain) const;

 private:
  struct Tally {
    PodCounts pods;
    std::vector<Duration> waits;  // Those that are over.
  };

  struct Waiting {
    kube::PodPtr pod;
    std::string workload;
    Time since;
    bool isMade = true;  // False for a pod of a Volcano Job that is held back.
  };

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void onPodGroup(const kube::PodGroupPtr& before, const kube::PodGroupPtr& after);
  void expectPodsOf(const kube::PodGroup& group);
  void countWait(const kube::PodPtr& before, const kube::PodPtr& after);
  Waiting& startWait(const kube::PodPtr& pod);
  void endWait(const kube::Key& key, bool hasRun);
  void addGroups(Time end, Result& result) const;
  void addWorkloads(Time end, Result& result) const;
  void addPending(const Explain& explain, Result& result) const;

  kwok::Clock* clock_;
  kwok::Cluster* cluster_;
  const provider::NodeGroups* groups_;
  Scope scope_;
  Time start_;
  Time lastCompletion_;
  std::map<std::string, Level> nodes_;  // By group.
  Level allNodes_;
  Level pending_;
  std::int64_t podsToEnd_ = 0;
  GpuMeter gpus_;
  std::map<kube::ObjectId, kube::WorkloadPtr> replicaSets_;
  std::map<std::string, Tally> tallies_;
  absl::flat_hash_map<kube::Key, Waiting> waiting_;
  std::map<kube::Key, std::vector<kube::Key>> expected_;  // The pods of held Jobs, by PodGroup.
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
