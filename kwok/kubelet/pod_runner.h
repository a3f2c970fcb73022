#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "kube/node.h"
#include "kwok/cluster/reconciler.h"

namespace gpuscale::kwok {

/// On a pod: how long it runs before it succeeds. A duration, or "never".
inline constexpr const char* kRunForAnnotation = "gpuscale/run-for";

struct PodRunnerOptions {
  /// How long a Job's pod runs if no annotation says. Zero is what kwok does; empty is for ever.
  std::optional<Duration> jobRunTime = Duration::zero();
  /// Also runs the pods of nodes that are not fake. Only for a cluster that is all simulated.
  bool onAllNodes = false;
};

/// The half of the built-in kubelet that plays pods: a bound pod runs at once, ends when its time
/// is up, and is gone as soon as it is deleted, or its node is. No container is started.
class PodRunner {
 public:
  PodRunner(Clock& clock, Cluster& cluster, PodRunnerOptions options);

 private:
  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void step(const kube::Key& key, const Done& done);
  [[nodiscard]] bool serves(const kube::NodePtr& node) const;
  [[nodiscard]] bool serves(const kube::Pod& pod) const;
  [[nodiscard]] std::optional<Duration> runTimeOf(const kube::Pod& pod) const;

  Clock* clock_;
  Cluster* cluster_;
  PodRunnerOptions options_;
  absl::flat_hash_map<std::string, std::vector<kube::Key>> podsByNode_;
  std::set<kube::Key> orphans_;  // Pods whose node was served, and is gone.
  Reconciler<kube::Key> pods_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
