#include "advisor/import/devices.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "advisor/phrases.h"
#include "base/error.h"
#include "gpu/dra_driver.h"
#include "kube/codec/codec.h"
#include "provider/groups/template_reader.h"

namespace gpuscale::advisor {
namespace {

/// The node that a template's slices are on.
constexpr const char* kTemplateNode = "template";

std::string_view withoutDomain(std::string_view attribute) {
  return attribute.substr(attribute.find('/') + 1);
}

bool isUuid(std::string_view attribute) {
  return withoutDomain(attribute) == "uuid" || withoutDomain(attribute) == "parentUUID";
}

bool tellsKind(std::string_view attribute) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"architecture", "family", "model", "productName", "profile", "type"});
  return std::ranges::count(kNames, withoutDomain(attribute)) > 0;
}

/// Of slices with one name, the last counts.
std::map<std::string, std::vector<kube::SlicePtr>> slicesByNode(
    std::span<const kube::SlicePtr> slices) {
  std::map<std::string, std::vector<kube::SlicePtr>> byNode;
  for (const kube::SlicePtr& slice : slices) {
    if (slice->nodeName.empty()) continue;  // Its decoder has warned of it.
    std::vector<kube::SlicePtr>& known = byNode[slice->nodeName];
    std::erase_if(known, [&](const kube::SlicePtr& other) {
      return !other->meta.name.empty() && other->meta.name == slice->meta.name;
    });
    known.push_back(slice);
  }
  return byNode;
}

std::vector<gpu::DevicePool> lastingPools(std::span<const kube::SlicePtr> slices,
                                          Warnings& warnings) {
  std::vector<gpu::DevicePool> pools;
  for (const kube::CurrentPool& current : kube::poolsOf(slices)) {
    try {
      pools.push_back(provider::toDevicePool(current));
    } catch (const InputError& error) {
      warnings.add(fmt::format("{}, so its devices are left out", error.what()));
    }
  }
  for (gpu::DevicePool& pool : pools) {
    for (kube::Device& device : pool.content.devices) {
      for (const kube::Taint& taint : device.taints)
        warnings.add(fmt::format("the device taint {} is live state, and is left out", taint.key));
      device.taints.clear();
    }
  }
  return pools;
}

std::string kindOf(const kube::Device& device) {
  std::string text = fmt::format("{} {}", device.isShareable, device.consumes.size());
  for (const auto& [name, attribute] : device.attributes) {
    if (tellsKind(name)) text += fmt::format(" {}={}", name, attribute.text);
  }
  for (const auto& [name, capacity] : device.capacity)
    text += fmt::format(" {}={}", name, capacity.value.nanos());
  return text;
}

Value withoutMetadata(Value object) {
  object.erase("metadata");
  return object;
}

Value encodeWithoutUuids(gpu::DevicePool pool) {
  for (kube::Device& device : pool.content.devices) {
    for (auto& [name, attribute] : device.attributes) {
      if (isUuid(name)) attribute.text.clear();
    }
  }
  return encodePool(pool);
}

/// All of its selectors, whatever their spacing and quotes.
std::string conditionOf(const kube::DeviceClass& deviceClass) {
  std::string text;
  for (const kube::DeviceSelector& selector : deviceClass.selectors)
    text += (text.empty() ? "" : "&&") + selector.expression;
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  std::ranges::replace(text, '"', '\'');
  return text;
}

}  // namespace

void attachDevices(std::span<const kube::SlicePtr> slices, std::vector<Machine>& machines,
                   Warnings& warnings) {
  const auto byNode = slicesByNode(slices);
  std::set<std::string> unlisted;
  for (const auto& [name, own] : byNode) unlisted.insert(name);
  for (const Machine& machine : machines) unlisted.erase(machine.name);
  for (const std::string& name : unlisted) machines.push_back({.name = name});
  for (Machine& machine : machines) {
    if (const auto own = byNode.find(machine.name); own != byNode.end())
      machine.pools = lastingPools(own->second, warnings);
  }
  if (unlisted.empty()) return;
  warnings.add(fmt::format(
      "the files have ResourceSlices but no Node for {}, so resources, labels and taints are "
      "unknown; `kubectl get nodes,resourceslices -o yaml` has both",
      listed(unlisted, 3)));
}

std::string deviceSignatureOf(const Machine& machine) {
  std::map<std::string, std::int64_t> counts;
  for (const gpu::DevicePool& pool : machine.pools) {
    for (const kube::Device& device : pool.content.devices)
      ++counts[pool.driver + ' ' + kindOf(device)];
  }
  std::string text;
  for (const auto& [kind, count] : counts) text += fmt::format("{} of {}\n", count, kind);
  return text;
}

bool areSameDevices(const gpu::DevicePool& a, const gpu::DevicePool& b) {
  return encodeWithoutUuids(a) == encodeWithoutUuids(b);
}

void addDifferingAttributes(const Machine& a, const Machine& b, std::set<std::string>& names) {
  const auto addUnmatched = [&](const kube::Device& one, const kube::Device& other) {
    for (const auto& [name, attribute] : one.attributes) {
      const auto found = other.attributes.find(name);
      if (found == other.attributes.end() || (found->second != attribute && !isUuid(name)))
        names.insert(name);
    }
  };
  for (std::size_t i = 0; i < std::min(a.pools.size(), b.pools.size()); ++i) {
    const std::vector<kube::Device>& others = b.pools[i].content.devices;
    for (const kube::Device& device : a.pools[i].content.devices) {
      const auto other = std::ranges::find(others, device.name, &kube::Device::name);
      if (other == others.end()) {
        names.insert("name");
        continue;
      }
      addUnmatched(device, *other);
      addUnmatched(*other, device);
    }
  }
}

Value encodePool(const gpu::DevicePool& pool) {
  kube::ResourceSlice slice;
  slice.nodeName = kTemplateNode;
  slice.pool = {pool.driver, kTemplateNode + pool.suffix};
  slice.content =
      std::make_shared<const kube::SliceContent>(gpu::withUuidsOf(kTemplateNode, pool.content));
  return withoutMetadata(kube::encode(slice));
}

Value encodeClass(const kube::DeviceClass& deviceClass) {
  for (const auto& [driver, known] : gpu::builtInClasses()) {
    if (known->meta.name == deviceClass.meta.name &&
        known->extendedResourceName == deviceClass.extendedResourceName &&
        conditionOf(*known) == conditionOf(deviceClass)) {
      return {};
    }
  }
  kube::DeviceClass bare = deviceClass;
  bare.meta = {.name = deviceClass.meta.name};
  return kube::encode(bare);
}

}  // namespace gpuscale::advisor
