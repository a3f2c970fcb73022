#include "provider/groups/node_groups.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "gpu/accelerators.h"
#include "gpu/dra_driver.h"
#include "gpu/volcano.h"
#include "kube/devices/layout.h"

namespace gpuscale::provider {
namespace {

/// The sum, over the resources, of the share by which two nodes differ.
double distanceBetween(const kube::Node& a, const kube::Node& b) {
  kube::ResourceList larger = a.allocatable;
  kube::raiseTo(larger, b.allocatable);
  double distance = 0;
  for (const auto& [name, amount] : larger) {
    if (amount.isZero()) continue;
    distance += std::abs(kube::quantityOf(a.allocatable, name).approximate() -
                         kube::quantityOf(b.allocatable, name).approximate()) /
                amount.approximate();
  }
  return distance;
}

}  // namespace

std::shared_ptr<kube::Node> NodeGroup::makeNode(std::int64_t number, const kwok::NodeStyle& style,
                                                Time now) const {
  return kwok::makeFakeNode(hardware, nodeName(number), providerId(number), style, now);
}

std::shared_ptr<kube::Node> NodeGroup::makeTemplate(const kwok::NodeStyle& style) const {
  auto node = kwok::makeFakeNode(hardware, name + "-template", "", style, Time());
  node->markHealthy(Time());  // Whichever kubelet makes it so.
  return node;
}

gpu::NodeDevices NodeGroup::makeDevices(kube::Version version,
                                        gpu::NodeDevices::Uuids uuids) const {
  if (!pools.empty() && version.minor < kube::kFirstDraVersion.minor) {
    throw InputError(fmt::format("{}: DRA needs Kubernetes {} or later, not {}", name,
                                 kube::kFirstDraVersion.toString(), version.toString()));
  }
  try {
    return {pools, version, uuids};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

std::string NodeGroup::nodeName(std::int64_t number) const {
  return fmt::format("{}-{}", name, number);
}

std::string NodeGroup::providerId(std::int64_t number) const {
  return fmt::format("{}{}/{}", kwok::kProviderIdScheme, name, nodeName(number));
}

const NodeGroup* NodeGroups::find(std::string_view name) const {
  const auto found = std::ranges::find(groups, name, &NodeGroup::name);
  return found == groups.end() ? nullptr : &*found;
}

const NodeGroup* NodeGroups::claimantOf(const kube::Node& node) const {
  if (const NodeGroup* group = find(node.meta.annotations.get(kGroupAnnotation))) return group;
  const auto found = std::ranges::find_if(groups, [&](const NodeGroup& group) {
    return group.match && kube::matches(*group.match, node.meta.labels);
  });
  if (found == groups.end()) return nullptr;
  // Labels can't choose among groups that have one and the same match, so resources do.
  const NodeGroup* nearest = &*found;
  for (auto other = found + 1; other != groups.end(); ++other) {
    if (other->match == found->match &&
        distanceBetween(other->hardware, node) < distanceBetween(nearest->hardware, node)) {
      nearest = &*other;
    }
  }
  return nearest;
}

const NodeGroup& NodeGroups::named(std::string_view name) const {
  if (const NodeGroup* group = find(name)) return *group;
  std::vector<std::string_view> names;
  names.reserve(groups.size());
  for (const NodeGroup& group : groups) names.emplace_back(group.name);
  throw InputError(fmt::format("there is no node group {}; {}", quote(name), suggest(name, names)));
}

bool NodeGroups::isSeenToStart(const NodeGroup& group) const {
  return !group.pools.empty() ||
         (group.boot.gpuDelay > Duration() && group.hardware.meta.labels.contains(gpuLabel));
}

bool NodeGroups::hasDraDevices() const {
  return std::ranges::any_of(groups, [](const NodeGroup& group) { return !group.pools.empty(); });
}

std::int64_t NodeGroups::cardsOf(const NodeGroup& group) const {
  if (group.cards) return group.cards->count;
  const kube::Node& node = group.hardware;
  // A layout may leave some of each card unused. The margin is for the rounding of sevenths.
  auto cards = static_cast<std::int64_t>(
      std::ceil(gpu::countCards(node.capacity, node.meta.labels, accelerators) - 1e-6));
  cards += gpu::countVgpuCards(node.capacity);
  for (const gpu::DevicePool& pool : group.pools) {
    if (gpu::isAccelerator(pool.driver, accelerators))
      cards += gpu::countCards(pool.content.devices);
  }
  return cards;
}

std::vector<kube::DeviceClassPtr> NodeGroups::deviceClasses() const {
  std::vector<kube::DeviceClassPtr> classes;
  const auto add = [&](const kube::DeviceClassPtr& one) {
    const auto isNamesake = [&](const auto& other) { return other->meta.name == one->meta.name; };
    if (std::ranges::none_of(classes, isNamesake)) classes.push_back(one);
  };
  for (const NodeGroup& group : groups) std::ranges::for_each(group.classes, add);
  for (const auto& [driver, deviceClass] : gpu::builtInClasses()) {
    for (const NodeGroup& group : groups) {
      if (std::ranges::count(group.pools, driver, &gpu::DevicePool::driver) > 0) add(deviceClass);
    }
  }
  return classes;
}

std::optional<InstanceId> parseProviderId(std::string_view providerId) {
  if (!providerId.starts_with(kwok::kProviderIdScheme)) return std::nullopt;
  providerId.remove_prefix(kwok::kProviderIdScheme.size());
  const std::string_view group = providerId.substr(0, providerId.find('/'));
  const auto number = parseInteger(providerId.substr(providerId.rfind('-') + 1));
  if (!number || providerId != fmt::format("{0}/{0}-{1}", group, *number)) return std::nullopt;
  return InstanceId{group, *number};
}

}  // namespace gpuscale::provider
