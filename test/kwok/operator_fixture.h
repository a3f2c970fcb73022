#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/small_kinds.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/operator/gpu_operator.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

inline constexpr const char* kPoolLabel = "run.ai/simulated-gpu-node-pool";
inline constexpr const char* kInDefaultPool = "run.ai/simulated-gpu-node-pool: default";
inline constexpr const char* kOldLabels =
    "nvidia.com/gpu.deploy.device-plugin: 'true', nvidia.com/gpu.deploy.dcgm-exporter: 'true'";

/// A GpuOperator on a cluster in memory. Each change is followed until all is at rest.
class OperatorFixture : public testing::Test {
 protected:
  OperatorFixture() { restart(); }

  void restart() {
    gpuOperator.emplace(clock, cluster, "gpu-operator",
                        [this](const std::string& message) { warnings.push_back(message); });
    clock.runFor({});
    gpuOperator->start();
    clock.runFor({});
  }

  void addNode(const std::string& name, const std::string& labels,
               const std::string& resources = "cpu: 8") {
    cluster.create(
        parse<kube::Node>(node(name, resources, {.metadata = "labels: {" + labels + "}"})),
        kwok::ignoreReply);
    clock.runFor({});
  }

  /// An empty value takes the label off.
  void relabel(const std::string& name, const std::string& key, const std::string& value) {
    const auto changed = kube::copyOf(*nodeNamed(name));
    changed->meta.labels.erase(key);
    if (!value.empty()) changed->meta.labels.set(key, value);
    cluster.update(nodeNamed(name), changed, kwok::Cluster::Part::kMetadataAndSpec,
                   kwok::ignoreReply);
    clock.runFor({});
  }

  /// Creates or replaces a ConfigMap.
  void put(const std::string& name, const std::string& text, const char* key = "topology.yml",
           const char* ns = "gpu-operator") {
    const auto map = std::make_shared<kube::ConfigMap>();
    map->meta = {.name = name, .ns = ns};
    map->data.set(key, text);
    if (const kube::ObjectPtr old = cluster.cached(kube::Kind::kConfigMap, map->key())) {
      map->meta = old->meta;
      cluster.update(old, map, kwok::Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
    } else {
      cluster.create(map, kwok::ignoreReply);
    }
    clock.runFor({});
  }

  void removeMap(const std::string& name) {
    cluster.remove(*cluster.cached(kube::Kind::kConfigMap, {"gpu-operator", name}),
                   kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
    clock.runFor({});
  }

  kube::NodePtr nodeNamed(const std::string& name) {
    return kube::as<kube::Node>(cluster.cached(kube::Kind::kNode, {"", name}));
  }

  /// `key` is under nvidia.com/.
  std::string label(const std::string& name, const std::string& key) {
    return std::string(nodeNamed(name)->meta.labels.get("nvidia.com/" + key));
  }

  /// A node's extended resources without their domains: "gpu=2 nic=1".
  std::string offers(const std::string& name) {
    EXPECT_EQ(nodeNamed(name)->capacity, nodeNamed(name)->allocatable);
    std::string text;
    for (const auto& [resource, amount] : nodeNamed(name)->allocatable) {
      if (!kube::isExtendedResource(resource)) continue;
      if (!text.empty()) text += ' ';
      text += resource.substr(resource.find('/') + 1) + '=' + amount.toString();
    }
    return text;
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  std::vector<std::string> warnings;
  std::optional<kwok::GpuOperator> gpuOperator;
};

}  // namespace gpuscale::test
