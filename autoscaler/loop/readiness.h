#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "autoscaler/loop/context.h"

namespace gpuscale::autoscaler {

/// Which nodes can't take pods yet, and which are broken.
class Readiness {
 public:
  explicit Readiness(Context& context) : context_(&context) {}

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);

  /// False when so many nodes are broken that cluster-autoscaler stops acting.
  [[nodiscard]] bool isClusterHealthy(Time now) const;

  /// In a forked snapshot, puts a finished node in place of each that is asked for and not yet
  /// ready, so that nothing is bought twice. Returns the size of the cluster with them.
  std::int64_t imagineUpcomingNodes(Time now);

 private:
  [[nodiscard]] bool isReady(const kube::Node& node) const;
  [[nodiscard]] Time startupDeadline(const kube::Node& node) const;

  Context* context_;
  std::map<std::string, kube::NodePtr> notReady_;
};

}  // namespace gpuscale::autoscaler
