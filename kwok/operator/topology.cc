#include "kwok/operator/topology.h"

#include <fmt/format.h>

#include "base/text.h"
#include "gpu/products.h"
#include "kube/names.h"
#include "kwok/operator/profiles.h"

namespace gpuscale::kwok {
namespace {

using gpu::MigStrategy;

/// A key as it is spelled today, or else as the oldest format spelled it.
Field either(const Field& field, std::string_view key, std::string_view oldKey) {
  if (field[key] && field[oldKey]) field[oldKey].warn(fmt::format("ignored, since {} is set", key));
  return field[key] ? field[key] : field[oldKey];
}

std::optional<MigStrategy> decodeStrategy(const Field& parent) {
  const std::string name =
      either(parent, "migStrategy", "mig-strategy").oneOf({"", "none", "single", "mixed"});
  if (name.empty()) return std::nullopt;
  if (name == "none") return MigStrategy::kNone;
  return name == "single" ? MigStrategy::kSingle : MigStrategy::kMixed;
}

void addDevice(const std::string& name, const Field& count, kube::ResourceList& devices) {
  if (!kube::isQualifiedName(name) || !kube::isExtendedResource(name)) {
    count.fail(fmt::format("expected a resource such as example.com/nic, got {}", quote(name)));
  }
  if (name == kube::kNvidiaGpu) return count.warn(name + " is ignored: it follows from the cards");
  devices[name] = kube::Quantity(count.integer());
}

/// The keys that pools, node-autofill and a node's own ConfigMap have in common.
NodeTopology decodeShape(const Field& field) {
  NodeTopology shape{.migStrategy = decodeStrategy(field)};
  if (const Field product = either(field, "gpuProduct", "gpu-product"); product.hasContent()) {
    shape.product = product.string();
  }
  // That tool writes 0 for a size that it was not given.
  const Field memory = either(field, "gpuMemory", "gpu-memory");
  if (memory.integerOr(0, 0, kMaxCardMemoryMib) > 0) shape.memoryMib = memory.integer();
  if (const Field count = either(field, "gpuCount", "gpu-count")) {
    shape.count = count.integer(0, kMaxCardsPerNode);
  }
  if (const Field devices = field["otherDevices"]) {
    kube::ResourceList& list = shape.otherDevices.emplace();
    for (const Field& device : devices.items()) {
      device.warnOfKeysOtherThan({"name", "count"});
      addDevice(device["name"].string(), device["count"], list);
    }
  }
  return shape;
}

NodeTopology decodePool(const Field& field, const ProfileSource& profiles) {
  field.warnOfKeysOtherThan({"gpuProduct", "gpuMemory", "gpuCount", "migStrategy", "gpu-product",
                             "gpu-memory", "gpu-count", "mig-strategy", "otherDevices", "gpu",
                             "resources", "numa"});
  if (field["numa"]) field["numa"].warn("numa is not supported, and is ignored");
  NodeTopology pool = decodeShape(field);
  if (field["gpu"]) pool = pool.over(decodeProfiledGpu(field["gpu"], profiles));
  for (const Field& entry : field["resources"].items()) {
    if (!pool.otherDevices) pool.otherDevices.emplace();
    for (const auto& [name, count] : entry.entries()) addDevice(name, count, *pool.otherDevices);
  }
  if (!pool.count) {
    field.warn("a pool with no gpuCount, profile or device_count has no cards");
    pool.count = 0;
  }
  return pool;
}

}  // namespace

NodeTopology NodeTopology::over(const NodeTopology& base) const {
  NodeTopology merged = *this;
  const auto fill = [&](auto member) {
    if (!(merged.*member)) merged.*member = base.*member;
  };
  if (!product || product == base.product) fill(&NodeTopology::memoryMib);
  fill(&NodeTopology::product);
  fill(&NodeTopology::count);
  fill(&NodeTopology::migStrategy);
  fill(&NodeTopology::driverVersion);
  fill(&NodeTopology::cudaVersion);
  fill(&NodeTopology::otherDevices);
  return merged;
}

gpu::Cards NodeTopology::cards() const {
  constexpr std::int64_t kDefaultMemoryMib = 11441;
  const std::string name = product.value_or("Tesla-K80");
  gpu::Model model = gpu::matchProduct(name, memoryMib.value_or(0))
                         .value_or(gpu::Model{.memoryMib = kDefaultMemoryMib});
  model.product = name;
  model.memoryMib = memoryMib.value_or(model.memoryMib);
  return {.model = model,
          .count = count.value_or(2),
          .migStrategy = migStrategy.value_or(MigStrategy::kMixed)};
}

Topology decodeTopology(const Field& field, const ProfileSource& profiles) {
  field.warnOfKeysOtherThan({"nodePools", "nodePoolLabelKey", "migStrategy", "gpuOperator",
                             "config", "mig-strategy", "nodes"});
  field["config"].warnOfKeysOtherThan({"node-autofill"});
  if (const Field chart = field["gpuOperator"]) {
    chart.warn("gpuOperator is not supported, and is ignored");
  }
  const Field autofill = field["config"]["node-autofill"];
  if (!autofill && !field["nodePools"]) field.fail("expected nodePools, or config.node-autofill");

  Topology topology{.autofill = std::nullopt};
  if (const Field key = field["nodePoolLabelKey"]; key.hasContent()) {
    topology.poolLabelKey = key.string();
    if (!kube::isQualifiedName(topology.poolLabelKey)) key.failExpecting(kube::kQualifiedNameForm);
  }
  const NodeTopology common{.migStrategy = decodeStrategy(field)};
  for (const auto& [name, pool] : field["nodePools"].entries()) {
    topology.pools[name] = decodePool(pool, profiles).over(common);
  }
  if (autofill) {
    autofill.warnOfKeysOtherThan({"gpu-product", "gpu-memory", "gpu-count", "mig-strategy",
                                  "gpuProduct", "gpuMemory", "gpuCount", "migStrategy",
                                  "otherDevices"});
    topology.autofill = decodeShape(autofill).over(common);
  }
  for (const auto& [name, node] : field["nodes"].entries()) {
    topology.nodes[name] = decodeNodeTopology(node, name);
  }
  return topology;
}

NodeTopology decodeNodeTopology(const Field& field, const std::string& nodeName) {
  field.warnOfKeysOtherThan({"gpuProduct", "gpuMemory", "gpuCount", "migStrategy", "gpu-product",
                             "gpu-memory", "gpu-count", "mig-strategy", "otherDevices", "gpus",
                             "driverVersion", "cudaVersion"});
  NodeTopology node = decodeShape(field);
  node.driverVersion = decodeDottedVersion(field["driverVersion"]);
  node.cudaVersion = decodeDottedVersion(field["cudaVersion"]);
  const Field gpus = field["gpus"];
  if (!gpus) return node;
  const std::vector<Field> cards = gpus.items();
  if (std::ssize(cards) > kMaxCardsPerNode) {
    gpus.fail(fmt::format("expected at most {} cards", kMaxCardsPerNode));
  }
  if (node.count) {
    if (node.count != std::ssize(cards)) gpus.warn("gpus is ignored, since a count is set");
    return node;
  }
  node.count = std::ssize(cards);
  for (std::int64_t i = 0; i < std::ssize(cards); ++i) {
    cards[i].warnOfKeysOtherThan({"id", "status"});  // `status` is that tool's own bookkeeping.
    if (const Field id = cards[i]["id"]; id && id.string() != gpu::cardUuid(nodeName, i)) {
      id.warn("id is ignored: a card's UUID follows from its node and its index");
    }
  }
  return node;
}

}  // namespace gpuscale::kwok
