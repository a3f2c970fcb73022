#include "kwok/metrics/dra_units.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "gpu/dra_driver.h"

namespace gpuscale::kwok {
namespace {

using Holders = std::map<std::pair<kube::PoolId, std::string>, std::vector<Holder>>;

/// The containers that use `request` of the pod's claim `entry`. Where an extended resource is
/// served, the scheduler names the request `container-<index>-request-<number>`.
std::vector<std::string> usersOf(const kube::PodSpec& spec, const std::string& entry,
                                 const std::string& request) {
  const auto isUse = [&](const kube::ClaimUse& use) {
    return use.claim == entry &&
           (use.request.empty() || (request + '/').starts_with(use.request + '/'));
  };
  std::vector<std::string> names;
  int index = 0;
  for (const auto* containers : {&spec.initContainers, &spec.containers}) {
    for (const kube::Container& container : *containers) {
      const bool isNamed = entry == kube::kExtendedResourceClaim &&
                           request.starts_with(fmt::format("container-{}-", index));
      if (isNamed || std::ranges::any_of(container.claims, isUse)) names.push_back(container.name);
      ++index;
    }
  }
  if (names.empty()) names.emplace_back();
  return names;
}

Holders holdersAmong(std::span<const kube::PodPtr> pods, const ClaimFinder& findClaim) {
  Holders holders;
  const auto add = [&](const kube::PodPtr& pod, const kube::PodClaim& entry) {
    const kube::ClaimPtr claim = findClaim(pod->claimKeyOf(entry));
    if (!claim || !claim->allocation) return;
    for (const kube::AllocatedDevice& given : claim->allocation->devices) {
      if (given.adminAccess) continue;
      for (std::string& container : usersOf(*pod->spec, entry.name, given.request)) {
        holders[{given.pool, given.device}].push_back({pod, std::move(container)});
      }
    }
  };
  for (const kube::PodPtr& pod : pods) {
    for (const kube::PodClaim& entry : pod->spec->claims) add(pod, entry);
    add(pod, {.name = kube::kExtendedResourceClaim, .isTemplate = true});
  }
  return holders;
}

/// An instance's first memory slice, from `gpu-0-mig-<profile>-<id>-<start>` or from the older
/// `gpu-0-mig-<id>-<start>-<size>`.
std::int64_t startOf(const std::string& deviceName) {
  const std::vector<std::string> parts = split(deviceName, '-');
  if (parts.size() < 6) return 0;
  return std::clamp<std::int64_t>(
      parseInteger(parseInteger(parts[3]) ? parts[4] : parts.back()).value_or(0), 0, 7);
}

/// A slice has the version without leading zeros, so 580.105.8 for the driver 580.105.08.
std::string driverVersionOf(std::string_view version) {
  std::string text(version);
  if (split(text, '.').size() == 3 && text.rfind('.') + 2 == text.size()) {
    text.insert(text.size() - 1, "0");
  }
  return text;
}

Unit unitOf(const std::string& nodeName, const std::string& driver, const kube::Device& device,
            std::int64_t card) {
  Unit unit{.card = card,
            .product = std::string(device.textOf(driver, "productName")),
            .driverVersion = driverVersionOf(device.textOf(driver, "driverVersion")),
            .profile = std::string(device.textOf(driver, "profile"))};
  unit.uuid = device.textOf(driver, unit.profile.empty() ? "uuid" : "parentUUID");
  if (unit.uuid.empty()) unit.uuid = gpu::cardUuid(nodeName, card);
  const kube::Attribute* bus = device.findAttribute(driver, "resource.kubernetes.io/pciBusID");
  unit.busId = bus != nullptr ? bus->text : gpu::pciBusId(card);
  if (const auto memory = device.capacity.find("memory"); memory != device.capacity.end()) {
    unit.memoryMib = memory->second.value.value() / (std::int64_t{1} << 20U);
  }
  if (!unit.profile.empty()) {
    const InstanceNumbering numbering = InstanceNumbering::of(unit.profile);
    unit.instanceId = numbering.first + (startOf(device.name) / numbering.slicesEach);
  }
  return unit;
}

/// The devices of one card.
struct Card {
  std::vector<Unit> instances;  // Those that exist.
  std::optional<Unit> largest;  // The whole card, if that is a device.

  void add(Unit unit, bool isCutOnDemand) {
    const bool isWhole = unit.profile.empty();
    if (!isWhole && (!isCutOnDemand || !unit.holders.empty())) {
      instances.push_back(std::move(unit));
    } else if (!largest || isWhole ||
               (!largest->profile.empty() && unit.memoryMib > largest->memoryMib)) {
      largest = std::move(unit);
    }
  }
};

}  // namespace

std::vector<Unit> draUnitsOf(const std::string& nodeName, std::span<const kube::SlicePtr> slices,
                             std::span<const kube::PodPtr> pods, const ClaimFinder& findClaim) {
  if (slices.empty()) return {};
  Holders holders = holdersAmong(pods, findClaim);
  std::map<std::int64_t, Card> cards;
  for (const kube::CurrentPool& pool : kube::poolsOf(slices)) {
    const std::string& driver = pool.id.driver;
    if (driver != gpu::kNvidiaDriver && driver != gpu::kAmdDriver) continue;
    for (const kube::SlicePtr& slice : pool.slices) {
      for (const kube::Device& device : slice->content->devices) {
        if (device.textOf(driver, "type") == "vfio") continue;  // A second name for a card.
        const std::int64_t next = cards.empty() ? 0 : cards.rbegin()->first + 1;
        const std::int64_t index = gpu::cardIndexOf(device.name).value_or(next);
        Unit unit = unitOf(nodeName, driver, device, index);
        unit.holders = std::move(holders[{pool.id, device.name}]);
        cards[index].add(std::move(unit), !device.consumes.empty());
      }
    }
  }
  std::vector<Unit> units;
  for (auto& [index, card] : cards) {
    if (card.instances.empty() && card.largest) {
      Unit& whole = units.emplace_back(*std::move(card.largest));
      whole.profile.clear();
      whole.instanceId = 0;
    }
    std::ranges::move(card.instances, std::back_inserter(units));
  }
  return units;
}

}  // namespace gpuscale::kwok
