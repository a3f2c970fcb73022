#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "kwok/cluster/cluster.h"
#include "kwok/operator/topology.h"

namespace gpuscale::kwok {

/// The topology's ConfigMaps in one namespace, each as it last made sense. It reads the cluster's
/// cache, so someone must watch ConfigMaps. A version that is wrong is reported once.
class TopologySource {
 public:
  TopologySource(const Cluster& cluster, std::string ns, Warnings::Sink warn);

  /// True for the ConfigMaps that reload() reads: `topology`, and the profiles.
  [[nodiscard]] bool isShared(const kube::Key& key) const;

  /// The nodes whose own ConfigMap this may be.
  [[nodiscard]] std::vector<std::string> nodesOf(const kube::Key& key) const;

  void reload();

  /// Empty until a good one has been read.
  [[nodiscard]] const std::optional<Topology>& topology() const { return topology_; }

  /// What the node's own ConfigMap says, which is nothing if it has none. Empty if it has one of
  /// which no good version has been read.
  std::optional<NodeTopology> overrideOf(const std::string& nodeName);

  void forget(const std::string& nodeName) { overrides_.erase(nodeName); }

 private:
  struct Override {
    kube::ObjectPtr read;
    std::optional<NodeTopology> good;
  };

  [[nodiscard]] kube::ObjectPtr find(const std::string& name) const;

  const Cluster* cluster_;
  std::string ns_;
  Warnings::Sink warn_;
  std::optional<Topology> topology_;
  std::map<std::string, Override> overrides_;
};

}  // namespace gpuscale::kwok
