#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "autoscaler/loop/context.h"

namespace gpuscale::autoscaler {

/// Which nodes can't take pods yet, and which are broken.
class Readiness {
 public:
  /// The nodes of one group that are not ready.
  struct Unready {
    std::vector<estimator::NodeId> starting;
    std::int64_t broken = 0;
    /// The providerIDs of the broken ones that have no pod, and that were seen to fail their start.
    std::vector<std::string> stillborn;
  };

  explicit Readiness(Context& context) : context_(&context), since_(context.clock->now()) {}

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);

  /// False when so many nodes are broken that cluster-autoscaler stops acting.
  [[nodiscard]] bool isClusterHealthy(Time now) const;

  /// Asks for a loop for when a node that is starting counts as broken.
  [[nodiscard]] std::map<const provider::Pool*, Unready> survey(Time now) const;

 private:
  struct Entry {
    kube::NodePtr node;
    bool wasNeverReady = false;
  };

  [[nodiscard]] bool isReady(const kube::Node& node) const;
  [[nodiscard]] Time startupDeadline(const kube::Node& node) const;

  Context* context_;
  Time since_;
  std::map<std::string, Entry> notReady_;
};

}  // namespace gpuscale::autoscaler
