#include "estimator/devices/inventory.h"

#include <algorithm>

#include "base/error.h"
#include "kube/devices/layout.h"

namespace gpuscale::estimator {
namespace {

template <typename Items>
std::uint32_t endOf(const Items& items) {
  return static_cast<std::uint32_t>(items.size());
}

/// `merged` is the device as it stands in `all`, which is all of its pool.
void addDevice(const kube::Device& source, const kube::Device& merged,
               const kube::SliceContent& all, Inventory& inventory) {
  Inventory::Pool& pool = inventory.pools.back();
  const DeviceId id = endOf(inventory.devices);
  Inventory::Device device{&source, endOf(inventory.pools) - 1};
  for (const kube::CounterSet& use : merged.consumes) {
    const auto defined = std::ranges::find(all.counterSets, use.name, &kube::CounterSet::name);
    Inventory::CounterSet& set =
        inventory.sets[pool.sets.begin + (defined - all.counterSets.begin())];
    set.devices.push_back(id);
    std::uint32_t gauge = set.gauges.begin;
    for (const auto& [name, total] : defined->counters) {
      const auto used = use.counters.find(name);
      if (used != use.counters.end() && !used->second.isZero())
        device.counters.push_back({gauge, used->second.nanos()});
      ++gauge;
    }
  }
  if (source.isShareable) {
    device.capacities.begin = endOf(inventory.totals);
    for (const auto& [name, capacity] : source.capacity)
      inventory.totals.push_back(capacity.value.nanos());
    device.capacities.end = endOf(inventory.totals);
  }
  pool.byName[source.name] = id;
  inventory.devices.push_back(std::move(device));
}

void addContent(const kube::CurrentPool& pool, Inventory& inventory) {
  const kube::SliceContent all = kube::mergePool(pool);
  for (const kube::CounterSet& set : all.counterSets) {
    const std::uint32_t first = endOf(inventory.totals);
    for (const auto& [name, total] : set.counters) inventory.totals.push_back(total.nanos());
    inventory.sets.push_back({set.name, {first, endOf(inventory.totals)}});
  }
  auto merged = all.devices.begin();
  for (const kube::SlicePtr& slice : pool.slices) {
    for (const kube::Device& device : slice->content->devices)
      addDevice(device, *merged++, all, inventory);
  }
}

}  // namespace

Inventory::Inventory(std::span<const kube::CurrentPool> current) {
  for (const kube::CurrentPool& pool : current) {
    pools.push_back({pool.id.driver, "", {endOf(devices)}, {endOf(sets)}});
    for (const kube::SlicePtr& slice : pool.slices) contents.push_back(slice->content);
    try {
      addContent(pool, *this);
    } catch (const InputError& error) {
      pools.back().defect = error.what();
    }
    pools.back().devices.end = endOf(devices);
    pools.back().sets.end = endOf(sets);
  }
}

void DeviceUse::hold(const Inventory& inventory, DeviceId id, const std::vector<Draw>* share,
                     int sign) {
  const bool wasHeld = holders[id].any();
  (share != nullptr ? holders[id].shares : holders[id].exclusive) += sign;
  if (share != nullptr) draw(*share, sign);
  if (wasHeld != holders[id].any()) draw(inventory.devices[id].counters, sign);
}

}  // namespace gpuscale::estimator
