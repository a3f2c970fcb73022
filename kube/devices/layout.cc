#include "kube/devices/layout.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"

namespace gpuscale::kube {
namespace {

constexpr std::size_t kMaxDevices = 128;
constexpr std::size_t kMaxDevicesWithCountersOrTaints = 64;  // From 1.35.
constexpr std::size_t kMaxSetsPerSlice = 8;                  // From 1.35.
constexpr std::size_t kMaxCounters = 32;                     // In a slice; from 1.35, in a set.
constexpr std::size_t kMaxConsumedPerSlice = 1024;           // Up to 1.34.

bool separatesCounters(Version version) {
  return version.minor >= 35;
}

std::size_t countCounters(const std::vector<CounterSet>& sets) {
  std::size_t count = 0;
  for (const CounterSet& set : sets) count += set.counters.size();
  return count;
}

void checkLimit(std::size_t count, std::size_t most, const std::string& what, Version version) {
  if (count <= most) return;
  throw InputError(
      fmt::format("{} {}, and Kubernetes {} allows {}", count, what, version.toString(), most));
}

void checkDevice(const Device& device, Version version) {
  const std::string onIt = " are on the device " + device.name;
  checkLimit(device.attributes.size() + device.capacity.size(), 32,
             "attributes and capacities" + onIt, version);
  checkLimit(device.taints.size(), separatesCounters(version) ? 16 : 4, "taints" + onIt, version);
  if (separatesCounters(version))
    checkLimit(device.consumes.size(), 2, "counter sets" + onIt, version);
}

/// One part for each piece of hardware: counter sets that devices link, with those devices. The
/// devices that consume nothing make one more.
std::vector<SliceContent> partsOf(const SliceContent& pool) {
  const std::vector<CounterSet>& sets = pool.counterSets;
  const auto indexOf = [&](const CounterSet& use) {
    return std::ranges::find(sets, use.name, &CounterSet::name) - sets.begin();
  };
  std::vector<std::size_t> partOfSet(sets.size());
  std::iota(partOfSet.begin(), partOfSet.end(), 1);
  for (const Device& device : pool.devices) {
    for (const CounterSet& use : device.consumes) {
      const std::size_t from = partOfSet[indexOf(use)];
      const std::size_t to = partOfSet[indexOf(device.consumes.front())];
      std::ranges::replace(partOfSet, from, to);
    }
  }
  std::vector<SliceContent> parts(sets.size() + 1);
  for (std::size_t i = 0; i < sets.size(); ++i) parts[partOfSet[i]].counterSets.push_back(sets[i]);
  for (const Device& device : pool.devices) {
    parts[device.consumes.empty() ? 0 : partOfSet[indexOf(device.consumes.front())]]
        .devices.push_back(device);
  }
  return parts;
}

/// Adds a slice for each `size` of `items`, which go to its `member`.
template <typename T>
void addInChunks(const std::vector<T>& items, std::size_t size,
                 std::vector<T> SliceContent::* member, std::vector<SliceContentPtr>& slices) {
  for (std::size_t first = 0; first < items.size(); first += size) {
    const auto slice = std::make_shared<SliceContent>();
    ((*slice).*member)
        .assign(items.begin() + first, items.begin() + std::min(first + size, items.size()));
    slices.push_back(slice);
  }
}

SliceContentPtr asOneSlice(SliceContent part, Version version) {
  const std::string withIt = " must be in one slice with the set " + part.counterSets.front().name;
  std::size_t consumed = 0;
  for (const Device& device : part.devices) consumed += countCounters(device.consumes);
  checkLimit(countCounters(part.counterSets), kMaxCounters, "counters" + withIt, version);
  checkLimit(part.devices.size(), kMaxDevices, "devices" + withIt, version);
  checkLimit(consumed, kMaxConsumedPerSlice, "uses of counters" + withIt, version);
  return std::make_shared<const SliceContent>(std::move(part));
}

/// Up to 1.34 a set's name need only be unique in its slice.
SliceContent withSetsRenamed(SliceContent slice, const SliceContent& taken) {
  for (CounterSet& set : slice.counterSets) {
    if (std::ranges::count(taken.counterSets, set.name, &CounterSet::name) == 0) continue;
    const std::string old =
        std::exchange(set.name, fmt::format("{}-{}", set.name, taken.counterSets.size()));
    for (Device& device : slice.devices) {
      for (CounterSet& use : device.consumes) {
        if (use.name == old) use.name = set.name;
      }
    }
  }
  return slice;
}

void checkConsumption(const Device& device, const SliceContent& pool, const PoolId& id) {
  for (const CounterSet& use : device.consumes) {
    const auto set = std::ranges::find(pool.counterSets, use.name, &CounterSet::name);
    if (set == pool.counterSets.end()) {
      throw InputError(fmt::format("the pool {} has no counter set {}, which {} consumes",
                                   id.toString(), use.name, device.name));
    }
    for (const auto& [name, amount] : use.counters) {
      if (set->counters.contains(name)) continue;
      throw InputError(
          fmt::format("the counter set {} of the pool {} has no counter {}, which {} consumes",
                      use.name, id.toString(), name, device.name));
    }
  }
}

}  // namespace

SliceContent mergePool(const CurrentPool& pool) {
  const std::string name = pool.id.toString();
  if (!pool.isComplete()) {
    throw InputError(fmt::format("the pool {} has {} of its resourceSliceCount of {} slices", name,
                                 pool.slices.size(), pool.slices.front()->sliceCount));
  }
  SliceContent all;
  for (const SlicePtr& slice : pool.slices) {
    SliceContent part =
        slice->content->devices.empty() ? *slice->content : withSetsRenamed(*slice->content, all);
    std::ranges::move(part.devices, std::back_inserter(all.devices));
    std::ranges::move(part.counterSets, std::back_inserter(all.counterSets));
  }
  const auto checkUnique = [&](const auto& items, const char* what) {
    std::set<std::string_view> seen;
    for (const auto& item : items) {
      if (seen.insert(item.name).second) continue;
      throw InputError(fmt::format("the pool {} has the {} {} twice", name, what, item.name));
    }
  };
  checkUnique(all.devices, "device");
  checkUnique(all.counterSets, "counter set");
  for (const Device& device : all.devices) checkConsumption(device, all, pool.id);
  return all;
}

std::vector<SliceContentPtr> splitPool(const SliceContent& pool, Version version) {
  for (const Device& device : pool.devices) checkDevice(device, version);
  std::vector<SliceContentPtr> slices;
  if (separatesCounters(version)) {
    for (const CounterSet& set : pool.counterSets) {
      checkLimit(set.counters.size(), kMaxCounters, "counters are in the set " + set.name, version);
    }
    addInChunks(pool.counterSets, kMaxSetsPerSlice, &SliceContent::counterSets, slices);
  }
  for (SliceContent& part : partsOf(pool)) {
    if (!part.counterSets.empty() && !separatesCounters(version)) {
      slices.push_back(asOneSlice(std::move(part), version));
      continue;
    }
    const bool isPlain = std::ranges::all_of(part.devices, [](const Device& device) {
      return device.consumes.empty() && device.taints.empty();
    });
    addInChunks(
        part.devices,
        isPlain || !separatesCounters(version) ? kMaxDevices : kMaxDevicesWithCountersOrTaints,
        &SliceContent::devices, slices);
  }
  if (slices.empty()) slices.push_back(std::make_shared<const SliceContent>());
  return slices;
}

std::vector<std::string> gatesThatDropped(const SliceContent& sent, const SliceContent& stored) {
  const auto lost = [&](const auto& uses) {
    return std::ranges::any_of(sent.devices, uses) && std::ranges::none_of(stored.devices, uses);
  };
  std::vector<std::string> gates;
  if (stored.counterSets.size() < sent.counterSets.size() ||
      lost([](const Device& device) { return !device.consumes.empty(); })) {
    gates.emplace_back("DRAPartitionableDevices");
  }
  if (lost([](const Device& device) { return device.isShareable; })) {
    gates.emplace_back("DRAConsumableCapacity");
  }
  if (lost([](const Device& device) { return !device.taints.empty(); })) {
    gates.emplace_back("DRADeviceTaints");
  }
  return gates;
}

}  // namespace gpuscale::kube
