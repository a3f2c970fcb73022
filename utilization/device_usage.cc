#include "utilization/device_usage.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "estimator/devices/device_book.h"
#include "gpu/dra_driver.h"

namespace gpuscale::utilization {
namespace {

using estimator::DeviceId;
using estimator::DeviceRoom;
using estimator::DeviceUse;
using estimator::Inventory;

double shareOf(std::uint32_t gauge, const Inventory& inventory, const DeviceUse& use) {
  const Int128 total = inventory.totals[gauge];
  return total == 0 ? 0 : static_cast<double>(use.drawn[gauge]) / static_cast<double>(total);
}

double fullestOf(estimator::Range gauges, const Inventory& inventory, const DeviceUse& use) {
  double fullest = 0;
  for (std::uint32_t gauge = gauges.begin; gauge < gauges.end; ++gauge) {
    fullest = std::max(fullest, shareOf(gauge, inventory, use));
  }
  return fullest;
}

/// Those of the pool that any device consumes.
std::vector<const Inventory::CounterSet*> setsOf(const Inventory::Pool& pool,
                                                 const Inventory& inventory) {
  std::vector<const Inventory::CounterSet*> sets;
  for (std::uint32_t i = pool.sets.begin; i < pool.sets.end; ++i) {
    if (!inventory.sets[i].devices.empty()) sets.push_back(&inventory.sets[i]);
  }
  return sets;
}

/// Adds the devices that the resident's `resourceClaims` hold. Returns what is wrong, if anything.
std::string holdClaimsOf(const estimator::Resident& resident, const DeviceRoom& room,
                         const estimator::DeviceBook& book, DeviceUse& use) {
  if (resident.imagined) {
    for (const estimator::Grant& grant : resident.grants) {
      if (grant.need != nullptr && !grant.alternative->adminAccess)
        use.hold(room.inventory(), grant.device, nullptr);
    }
    return "";
  }
  for (const kube::PodClaim& entry : resident.pod->spec->claims) {
    const kube::ClaimPtr claim = book.findClaim(resident.pod->claimKeyOf(entry));
    const auto allocation = claim ? claim->allocation : std::nullopt;
    if (!allocation) {
      return fmt::format("the claim {} of {} is {}", entry.name, resident.pod->key().toString(),
                         claim ? "not allocated" : "not there");
    }
    for (const kube::AllocatedDevice& device : allocation->devices) {
      const std::optional<DeviceId> id = room.find(device);
      if (id && !device.adminAccess) use.hold(room.inventory(), *id, nullptr);
    }
  }
  return "";
}

double stockShareOf(const Inventory::Pool& pool, const Inventory& inventory, const DeviceUse& use,
                    bool readsCounters) {
  double sum = 0;
  std::size_t count = 0;
  if (readsCounters && pool.sets.begin != pool.sets.end) {
    for (const Inventory::CounterSet* set : setsOf(pool, inventory)) {
      sum += fullestOf(set->gauges, inventory, use);
      ++count;
    }
  } else {
    for (DeviceId id = pool.devices.begin; id < pool.devices.end; ++id, ++count)
      sum += use.holders[id].any() ? 1 : 0;
  }
  return count == 0 ? 0 : sum / static_cast<double>(count);
}

double bestShareOf(DeviceId id, const Inventory& inventory, const DeviceUse& use) {
  const estimator::Range capacities = inventory.devices[id].capacities;
  if (!use.holders[id].any()) return 0;
  return use.holders[id].exclusive > 0 || capacities.begin == capacities.end
             ? 1
             : fullestOf(capacities, inventory, use);
}

double bestShareOf(const Inventory::CounterSet& set, const Inventory& inventory,
                   const DeviceUse& use) {
  const auto isHeld = [&](DeviceId id) { return use.holders[id].any(); };
  const auto canBeAllocated = [&](DeviceId id) {
    return isHeld(id) ? bestShareOf(id, inventory, use) < 1
                      : use.covers(inventory, inventory.devices[id].counters);
  };
  if (std::ranges::none_of(set.devices, isHeld)) return 0;
  if (std::ranges::none_of(set.devices, canBeAllocated)) return 1;

  std::map<std::uint32_t, std::size_t> takers;
  for (const DeviceId id : set.devices) {
    for (const estimator::Draw& draw : inventory.devices[id].counters) ++takers[draw.gauge];
  }
  std::optional<double> fullest;
  double sum = 0;
  for (std::uint32_t gauge = set.gauges.begin; gauge < set.gauges.end; ++gauge) {
    const double share = shareOf(gauge, inventory, use);
    sum += share;
    if (takers[gauge] == set.devices.size()) fullest = std::max(fullest.value_or(0), share);
  }
  return fullest.value_or(sum / std::max(set.gauges.end - set.gauges.begin, 1U));
}

PoolUsage bestUsageOf(const Inventory::Pool& pool, const Inventory& inventory,
                      const DeviceUse& use) {
  PoolUsage usage;
  std::vector<int> parts;  // For each card, how many sets and devices its share is the sum of.
  const auto add = [&](std::span<const DeviceId> devices, double share) {
    const std::string_view name = gpu::cardOf(*inventory.devices[devices.front()].source);
    const auto index = std::ranges::find(usage.cards, name, &CardUsage::name) - usage.cards.begin();
    if (index == std::ssize(usage.cards)) usage.cards.push_back({std::string(name)});
    parts.resize(usage.cards.size());
    ++parts[index];
    CardUsage& card = usage.cards[index];
    card.share += share;
    usage.share += share;
    for (const DeviceId id : devices) {
      if (use.holders[id].any()) card.devicesInUse.push_back(inventory.devices[id].source->name);
    }
  };
  for (const Inventory::CounterSet* set : setsOf(pool, inventory))
    add(set->devices, bestShareOf(*set, inventory, use));
  for (DeviceId id = pool.devices.begin; id < pool.devices.end; ++id) {
    if (inventory.devices[id].source->consumes.empty())
      add(std::span(&id, 1), bestShareOf(id, inventory, use));
  }
  int allParts = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    usage.cards[i].share /= parts[i];
    allParts += parts[i];
  }
  usage.share /= std::max(allParts, 1);
  return usage;
}

}  // namespace

DeviceUsage stockDeviceUsage(const estimator::NodeState& node, const estimator::Snapshot& snapshot,
                             bool readsCounters) {
  if (!node.room.devices()) return {};
  const DeviceRoom& room = *node.room.devices();
  const Inventory& inventory = room.inventory();
  DeviceUse use(inventory);
  for (const estimator::Resident& resident : node.residents) {
    if (std::string problem = holdClaimsOf(resident, room, snapshot.devices(), use);
        !problem.empty()) {
      return {.problem = std::move(problem)};
    }
  }
  DeviceUsage usage;
  for (std::size_t i = 0; i < inventory.pools.size(); ++i) {
    const Inventory::Pool& pool = inventory.pools[i];
    if (!pool.defect.empty()) return {.problem = pool.defect};
    usage.pools.push_back(
        {room.hardware().pools[i], stockShareOf(pool, inventory, use, readsCounters)});
  }
  return usage;
}

DeviceUsage bestDeviceUsage(const estimator::NodeState& node) {
  if (!node.room.devices()) return {};
  const DeviceRoom& room = *node.room.devices();
  const Inventory& inventory = room.inventory();
  const bool mayHoldDevices =
      std::ranges::any_of(node.residents, [](const estimator::Resident& resident) {
        return !resident.pod->spec->claims.empty() || !resident.shape->extended.empty();
      });
  DeviceUsage usage;
  for (std::size_t i = 0; i < inventory.pools.size(); ++i) {
    const Inventory::Pool& pool = inventory.pools[i];
    if (!pool.defect.empty() && mayHoldDevices) return {.problem = pool.defect};
    usage.pools.push_back(bestUsageOf(pool, inventory, room.use()));
    usage.pools.back().pool = room.hardware().pools[i];
  }
  return usage;
}

}  // namespace gpuscale::utilization
