#include "advisor/import/gpu_key.h"

#include <algorithm>
#include <map>

#include "advisor/import/devices.h"
#include "advisor/import/labels.h"
#include "base/error.h"
#include "base/text.h"
#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"
#include "gpu/products.h"
#include "gpu/volcano.h"
#include "provider/groups/hardware_reader.h"

namespace gpuscale::advisor {
namespace {

/// What NVIDIA's feature discovery says of a node.
struct Discovery {
  std::string product;                            // Of the card, with dashes for spaces.
  std::int64_t memoryMib = 0;                     // Zero if it is not told.
  std::vector<std::int64_t> cardCounts;           // Those that there may be, the likeliest first.
  std::map<std::string, std::int64_t> instances;  // By MIG profile, over all cards.
  std::int64_t replicas = 1;
};

Discovery discover(const Machine& machine) {
  const auto number = [&](const std::string& key) {
    return std::clamp<std::int64_t>(parseInteger(machine.label(key)).value_or(0), 0,
                                    Field::kInt32Max);
  };
  const std::int64_t count = number("nvidia.com/gpu.count");
  Discovery found{machine.label(gpu::kProductLabel), number("nvidia.com/gpu.memory"), {count}};
  for (const std::string& resource : countedResources(machine.labels)) {
    found.replicas = std::max(found.replicas, number(resource + ".replicas"));
    if (resource == kube::kNvidiaGpu) continue;
    found.instances[resource.substr(std::string_view(gpu::kMigResourcePrefix).size())] =
        number(resource + ".count");
  }
  std::string& product = found.product;
  product.resize(std::min(product.size(), product.rfind("-SHARED")));

  // Under the strategy single the labels describe instances, and hide how many cards hold them.
  constexpr std::string_view kMigMark = "-MIG-";
  constexpr std::int64_t kMostPerCard = 7;
  if (const std::size_t mark = product.rfind(kMigMark); mark != std::string::npos) {
    found.instances[product.substr(mark + kMigMark.size())] = count;
    product.resize(mark);
    found.memoryMib = 0;
    found.cardCounts.clear();
    for (std::int64_t each = kMostPerCard; each > 0; --each) {
      if (count % each == 0) found.cardCounts.push_back(count / each);
    }
  }
  if (const gpu::DevicePool* pool = machine.gpuPool())
    found.cardCounts = {gpu::countCards(pool->content.devices)};
  return found;
}

Value exposureOf(const Machine& machine) {
  const auto has = [&](const char* name) {
    return !kube::quantityOf(machine.capacity, name).isZero();
  };
  if (machine.gpuPool() != nullptr) return "dra";
  if (has(gpu::kVgpuNumber)) return "volcano-vgpu";
  return has(gpu::kGpuNumber) ? "volcano" : Value();
}

Value migOf(const Machine& machine, const Discovery& found, std::int64_t cards) {
  const gpu::DevicePool* pool = machine.gpuPool();
  if (pool != nullptr && !pool->content.counterSets.empty())
    return Value::map({{"strategy", "dynamic"}});
  const std::string strategy = machine.label("nvidia.com/mig.strategy");
  Value profiles = Value::map();
  for (const auto& [name, count] : found.instances) profiles.add(name, count / cards);
  return Value::map({{"strategy", strategy == "none" ? "" : strategy}, {"profiles", profiles}})
      .withoutEmpty();
}

/// `model` is the catalog's that it is to start from. Its name is empty for none.
Value nvidiaKey(const Machine& machine, const Discovery& found, const gpu::Model& model,
                std::int64_t cards) {
  // A label has lost the product's spaces, and a device has not.
  std::string product =
      gpu::toLabelValue(model.product) == found.product ? model.product : found.product;
  if (const gpu::DevicePool* pool = machine.gpuPool())
    product = pool->content.devices.front().textOf(pool->driver, "productName");
  const bool isOwnMemory = found.memoryMib > 0 && found.memoryMib != model.memoryMib;
  return Value::map({{"model", model.name},
                     {"product", product == model.product ? "" : product},
                     {"memory", isOwnMemory ? mebibytes(found.memoryMib).toString() : ""},
                     {"count", cards},
                     {"expose", exposureOf(machine)},
                     {"timeSlices", found.replicas > 1 ? Value(found.replicas) : Value()},
                     {"mig", migOf(machine, found, cards)}})
      .withoutEmpty();
}

std::vector<Value> candidatesFor(const Machine& machine) {
  std::vector<Value> keys;
  const Discovery found = discover(machine);
  for (const std::int64_t cards : found.cardCounts) {
    if (cards == 0 || found.product.empty()) continue;
    if (const auto model = gpu::matchProduct(found.product, found.memoryMib))
      keys.push_back(nvidiaKey(machine, found, *model, cards));
    keys.push_back(nvidiaKey(machine, found, {}, cards));
  }
  for (const gpu::Model& model : gpu::catalog()) {
    if (model.vendor == gpu::Vendor::kNvidia) continue;
    keys.push_back(
        Value::map(
            {{"model", model.name}, {"count", machine.cards()}, {"expose", exposureOf(machine)}})
            .withoutEmpty());
  }
  return keys;
}

/// Throws InputError for a `gpu` that no node can have.
provider::NodeGroup impliedBy(const Value& gpu, const std::string& gpuLabel) {
  const Value resources = Value::map({{kube::kCpu, 1}, {kube::kMemory, "1Gi"}});
  const Document group{"gpu",
                       Value::map({{"name", "trial"}, {"resources", resources}, {"gpu", gpu}})};
  Warnings unheard;
  provider::NodeGroup implied;
  provider::decodeHardware(Field(group), gpuLabel, unheard, implied);
  implied.hardware.capacity.erase(kube::kCpu);
  implied.hardware.capacity.erase(kube::kMemory);
  return implied;
}

/// `plain` is what is implied with no `gpu`.
bool isTrueTo(const Machine& machine, const provider::NodeGroup& implied, const kube::Node& plain,
              const std::string& gpuLabel) {
  const auto hasLabel = [&](const auto& label) {
    const std::string& key = label.first;
    return machine.labels.contains(key) || plain.meta.labels.contains(key) || key == gpuLabel;
  };
  const auto hasResource = [&](const auto& resource) {
    return plain.capacity.contains(resource.first) ||
           kube::quantityOf(machine.capacity, resource.first) == resource.second;
  };
  std::vector<gpu::DevicePool> gpuPools = machine.pools;
  std::erase_if(gpuPools, [](const auto& pool) { return !gpu::isAccelerator(pool.driver, {}); });
  return std::ranges::all_of(implied.hardware.meta.labels.entries(), hasLabel) &&
         std::ranges::all_of(implied.hardware.capacity, hasResource) &&
         std::ranges::equal(implied.pools, gpuPools, areSameDevices);
}

}  // namespace

GpuKey findGpuKey(const Machine& machine, const std::string& gpuLabel) {
  GpuKey none{.implied = impliedBy({}, gpuLabel)};
  for (const Value& candidate : candidatesFor(machine)) {
    try {
      GpuKey key{candidate, impliedBy(candidate, gpuLabel)};
      if (isTrueTo(machine, key.implied, none.implied.hardware, gpuLabel)) return key;
    } catch (const InputError&) {
      continue;  // No card can be so, and another candidate may do.
    }
  }
  return none;
}

}  // namespace gpuscale::advisor
