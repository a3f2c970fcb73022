#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "kwok/cluster/reconciler.h"
#include "kwok/operator/ledger.h"
#include "kwok/operator/topology_source.h"

namespace gpuscale::kwok {

inline constexpr const char* kDefaultOperatorNamespace = "gpu-operator";

/// Stands in for fake-gpu-operator: it gives fake GPUs to the nodes that opt in with that tool's
/// labels, whoever made them, and takes them back from those that no longer do.
class GpuOperator {
 public:
  /// `ns` holds the topology's ConfigMaps.
  GpuOperator(Clock& clock, Cluster& cluster, std::string ns, Warnings::Sink warn);

  /// Call it once the cluster's watches are in sync. Until then a topology that is yet to be listed
  /// would pass for none, so no node is changed.
  void start();

 private:
  using Notes = std::vector<std::string>;

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void onConfigMap(const kube::ObjectPtr& before, const kube::ObjectPtr& after);
  void reload();
  void step(const std::string& name, const Done& done);

  /// Empty if the node is to stay as it is.
  std::optional<NodeWrite> plan(const kube::Node& node, const Topology& topology, Notes& notes);
  std::optional<Grant> decide(const kube::Node& original, const Topology& topology,
                              const std::string& lastMigConfig, Notes& notes);

  Cluster* cluster_;
  Warnings::Sink warn_;
  TopologySource source_;
  bool isStarted_ = false;
  std::map<std::string, Notes> nodes_;  // All of them, each with what was last said of it.
  Reconciler<std::string> writes_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
