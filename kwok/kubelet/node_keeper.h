#pragma once

#include <set>
#include <string>

#include "kube/node.h"
#include "kube/small_kinds.h"
#include "kwok/cluster/reconciler.h"

namespace gpuscale::kwok {

/// True for a fake node that has not been handed to a kwok controller.
bool hasBuiltinKubelet(const kube::Node& node);

/// The half of the built-in kubelet that keeps nodes alive: it renews each one's Lease, and makes
/// it Ready again if the control plane gave up on it meanwhile. It never rests, so a simulation,
/// where nothing checks heartbeats, goes without it.
class NodeKeeper {
 public:
  static constexpr const char* kLeaseNamespace = "kube-node-lease";
  static constexpr Duration kHeartbeat = std::chrono::seconds(10);

  NodeKeeper(Clock& clock, Cluster& cluster, Duration heartbeat = kHeartbeat);

 private:
  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void welcome(const kube::Node& node);
  [[nodiscard]] kube::NodePtr keptNode(const std::string& name) const;
  void makeReady(const std::string& name, const Done& done);
  void renewLease(const std::string& name, const Done& done);

  Clock* clock_;
  Cluster* cluster_;
  Duration heartbeat_;
  std::set<std::string> leaseless_;  // As far as is known.
  Time nextFirstLease_;
  Reconciler<std::string> conditions_;
  Reconciler<std::string> heartbeats_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
