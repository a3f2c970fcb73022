#include "advisor/import/operator_topology.h"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/text.h"
#include "gpu/dra_driver.h"
#include "kube/names.h"
#include "kwok/operator/grant.h"
#include "kwok/operator/topology.h"

namespace gpuscale::advisor {
namespace {

bool isBareTopology(const Field& field) {
  return field.isMap() &&
         (field["nodePools"] || (field["config"].isMap() && field["config"]["node-autofill"]));
}

/// In the chart's values, `cluster` wins over `topology`, which was once `initialTopology`.
Field topologyIn(const Field& root) {
  for (const char* key : {"cluster", "topology", "initialTopology"}) {
    if (isBareTopology(root[key])) return root[key];
  }
  return root;
}

/// True if the values turn the DRA plugins on and the device plugins off.
bool usesDraAlone(const Field& values) {
  const auto isOn = [&](const char* part, bool byDefault) {
    return values[part]["enabled"].booleanOr(byDefault);
  };
  if (!isOn("draPlugin", false) && !isOn("kwokDraPlugin", false)) return false;
  if (!isOn("devicePlugin", true) && !isOn("kwokGpuDevicePlugin", true)) return true;
  values.warn(
      "both a device plugin and a DRA plugin are enabled, and a group has one; the device plugin "
      "is taken, and `expose: dra` gives the other");
  return false;
}

/// From a ConfigMap in the files, or from the chart's `customProfiles`.
kwok::ProfileSource profilesOf(const Sources& sources, const Document& values) {
  return [&](const std::string& name) -> std::optional<Document> {
    if (const auto found = sources.profiles.find(name); found != sources.profiles.end())
      return found->second;
    const Field custom = Field(values)["customProfiles"][name];
    if (!custom) return std::nullopt;
    if (custom.isMap()) return Document{values.source, custom.tree(), values.warnings};
    return readDocument(custom.string(), {custom.location(), values.warnings});
  };
}

/// Its nodes have what gpuscale's own operator would give them.
Proposal proposalFor(const std::string& name, const kwok::NodeTopology& topology, bool isDra) {
  constexpr std::int64_t kGuessedSize = 10;
  Proposal group{.name = name, .origin = "From fake-gpu-operator", .maxSize = kGuessedSize};
  group.guess("maxSize", "a topology has no sizes");
  const kwok::Grant grant = kwok::grantFor(kube::Node(), topology, "", group.notes);
  Machine& machine = group.machine;
  machine.labels = grant.labels;
  machine.capacity = grant.resources;
  if (isDra && machine.capacity.erase(kube::kNvidiaGpu) > 0) {
    machine.pools.push_back({gpu::kNvidiaDriver, "", gpu::draDevicesOf(topology.cards())});
    group.notes.emplace_back(
        "the devices are named and shaped as by NVIDIA's DRA driver, not as by "
        "fake-gpu-operator's");
  }
  machine.allocatable = machine.capacity;
  return group;
}

class TopologyImporter {
 public:
  void addTopology(const Sources& sources, const Document& document) {
    const Field root(document);
    const Field field = topologyIn(root);
    if (!isBareTopology(root)) {
      root.warn(
          "of the chart's values, only the topology, the profiles and which plugins are "
          "enabled are read");
    }
    isDra_ = !isBareTopology(root) && usesDraAlone(root);
    const kwok::Topology topology = kwok::decodeTopology(field, profilesOf(sources, document));
    for (const auto& [name, pool] : topology.pools) {
      if (!kube::isLabelValue(name)) {
        field["nodePools"][name].fail(
            fmt::format("a pool's name is a label's value; expected {}", kube::kLabelValueForm));
      }
      Proposal& group = add(name, pool);
      group.match[topology.poolLabelKey] = group.machine.labels[topology.poolLabelKey] = name;
    }
    if (const auto pool = topology.pools.find("default"); pool != topology.pools.end())
      usual_ = pool->second;
    if (topology.autofill) add("default", usual_ = *topology.autofill);
    for (const auto& [name, node] : topology.nodes) addNode(name, node);
  }

  /// That tool writes a topology for each node, which mostly repeats its pool's.
  void addNode(const std::string& name, const kwok::NodeTopology& own) {
    const kwok::NodeTopology topology = own.over(usual_);
    if (std::ranges::count(known_, contentOf(topology)) > 0) return;
    add(name, topology).origin = "From fake-gpu-operator's topology of one node";
  }

  std::vector<Proposal> take() && { return std::move(groups_); }

 private:
  using Content = std::tuple<std::string, std::int64_t, std::int64_t, kube::ResourceList>;

  static Content contentOf(const kwok::NodeTopology& topology) {
    const gpu::Cards cards = topology.cards();
    return {cards.model.product, cards.model.memoryMib, cards.count,
            topology.otherDevices.value_or(kube::ResourceList())};
  }

  Proposal& add(const std::string& name, const kwok::NodeTopology& topology) {
    known_.push_back(contentOf(topology));
    return groups_.emplace_back(proposalFor(name, topology, isDra_));
  }

  std::vector<Proposal> groups_;
  std::vector<Content> known_;
  kwok::NodeTopology usual_;  // What a node's own topology is laid over.
  bool isDra_ = false;
};

}  // namespace

bool isTopology(const Field& field) {
  return isBareTopology(topologyIn(field));
}

bool isNodeTopology(const Field& field) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"gpuProduct", "gpu-product", "gpuMemory", "gpu-memory", "gpuCount", "gpu-count", "gpus"});
  return std::ranges::any_of(kKeys, [&](auto key) { return static_cast<bool>(field[key]); });
}

std::string nodeOfTopologyMap(std::string name) {
  constexpr std::string_view kPrefix = "topology-";
  constexpr std::string_view kSuffix = "-topology";
  if (name.ends_with(kSuffix)) return name.erase(name.size() - kSuffix.size());
  return name.starts_with(kPrefix) ? name.erase(0, kPrefix.size()) : name;
}

std::vector<Proposal> operatorGroups(const Sources& sources) {
  TopologyImporter importer;
  for (const Document& document : sources.topologies) importer.addTopology(sources, document);
  for (const auto& [name, document] : sources.nodeTopologies)
    importer.addNode(name, kwok::decodeNodeTopology(Field(document), name));
  return std::move(importer).take();
}

}  // namespace gpuscale::advisor
