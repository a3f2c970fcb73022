#include "estimator/devices/device_book.h"

#include <algorithm>

#include <fmt/format.h>

namespace gpuscale::estimator {

using kube::Kind;

std::set<std::string> DeviceBook::update(const kube::ObjectPtr& before,
                                         const kube::ObjectPtr& after) {
  const kube::Object& object = after ? *after : *before;
  std::set<std::string> nodes;
  if (object.kind == Kind::kResourceSlice) {
    updateSlice(kube::as<kube::ResourceSlice>(before), kube::as<kube::ResourceSlice>(after), nodes);
  } else if (object.kind == Kind::kResourceClaim) {
    updateClaim(kube::as<kube::ResourceClaim>(before), kube::as<kube::ResourceClaim>(after), nodes);
  } else if (object.kind == Kind::kDeviceClass) {
    matcher_->classes().update(object.meta.name, kube::as<kube::DeviceClass>(after));
    for (const auto& [name, host] : hosts_) nodes.insert(name);
  } else {
    ++version_;
    templates_.erase(object.key());
    if (after)
      templates_[object.key()] = {after, kube::as<kube::ResourceClaimTemplate>(after)->spec};
  }
  return nodes;
}

void DeviceBook::updateSlice(const kube::SlicePtr& before, const kube::SlicePtr& after,
                             std::set<std::string>& nodes) {
  if (before && !before->nodeName.empty()) {
    Host& host = hosts_[before->nodeName];
    host.hardware = nullptr;
    std::erase(host.slices, before);
    const auto isInPool = [&](const kube::SlicePtr& slice) { return slice->pool == before->pool; };
    if (std::ranges::none_of(host.slices, isInPool)) nodeOfPool_.erase(before->pool);
    if (host.slices.empty()) hosts_.erase(before->nodeName);
    nodes.insert(before->nodeName);
  }
  if (after && !after->nodeName.empty()) {
    Host& host = hosts_[after->nodeName];
    host.hardware = nullptr;
    host.slices.push_back(after);
    nodeOfPool_[after->pool] = after->nodeName;
    nodes.insert(after->nodeName);
  }
}

void DeviceBook::updateClaim(const kube::ClaimPtr& before, const kube::ClaimPtr& after,
                             std::set<std::string>& nodes) {
  if (!before || !after) ++version_;
  for (const kube::ClaimPtr& claim : {before, after}) {
    if (!claim) continue;
    const auto& allocation = claim->allocation;
    if (!allocation) continue;
    noteServedPods(*claim, claim == after);
    for (const kube::AllocatedDevice& device : allocation->devices) {
      std::set<kube::ClaimPtr>& claims = claimsInPool_[device.pool];
      if (claim == after) {
        claims.insert(claim);
      } else if (claims.erase(claim); claims.empty()) {
        claimsInPool_.erase(device.pool);
      }
      if (const auto node = nodeOfPool_.find(device.pool); node != nodeOfPool_.end())
        nodes.insert(node->second);
    }
  }
  if (after) {
    claims_[after->key()] = {after, after->spec};
  } else {
    claims_.erase(before->key());
  }
}

void DeviceBook::noteServedPods(const kube::ResourceClaim& claim, bool isServed) {
  if (!claim.meta.annotations.contains("resource.kubernetes.io/extended-resource-claim")) return;
  for (const kube::Consumer& pod : claim.reservedFor) {
    if (!isServed) {
      servedPods_.extract(pod.uid);
    } else if (!pod.uid.empty()) {
      servedPods_.insert(pod.uid);
    }
  }
}

kube::ClaimPtr DeviceBook::findClaim(const kube::Key& key) const {
  const auto found = claims_.find(key);
  return found == claims_.end() ? nullptr : kube::as<kube::ResourceClaim>(found->second.object);
}

const std::string* DeviceBook::nodeOf(const kube::ResourceClaim& claim) const {
  if (!claim.allocation) return nullptr;
  for (const kube::AllocatedDevice& device : claim.allocation->devices) {
    if (const auto node = nodeOfPool_.find(device.pool); node != nodeOfPool_.end())
      return &node->second;
  }
  return nullptr;
}

std::vector<std::string> DeviceBook::nodesWithSlices() const {
  std::vector<std::string> names;
  names.reserve(hosts_.size());
  for (const auto& [name, host] : hosts_) names.push_back(name);
  return names;
}

ClaimNeeds DeviceBook::needsOf(const kube::Pod& pod) {
  const std::string& ns = pod.meta.ns;
  const auto find = [&](std::map<kube::Key, Source>& sources, std::string_view name) {
    const auto found = sources.find({ns, std::string(name)});
    return found == sources.end() ? nullptr : &found->second;
  };
  ClaimNeeds needs;
  for (const kube::PodClaim& entry : pod.spec->claims) {
    // A pod's own claim counts, since its template may have been replaced since.
    Source* source =
        entry.isTemplate ? find(claims_, pod.generatedClaims.get(entry.name)) : nullptr;
    if (source == nullptr) source = find(entry.isTemplate ? templates_ : claims_, entry.source);
    const kube::Key key{ns, entry.source};
    if (source == nullptr) {
      return {.missing = fmt::format("claim {}: there is no {} {}", entry.name,
                                     entry.isTemplate ? "ResourceClaimTemplate" : "ResourceClaim",
                                     key.toString())};
    }
    const auto shared = entry.isTemplate ? std::nullopt : std::optional(key);
    const bool isRepeat =
        shared && std::ranges::count(needs.claims, shared, &ClaimNeed::shared) > 0;
    if (source->spec->requests.empty() || isRepeat) continue;
    if (source->kind == nullptr) source->kind = &matcher_->kindOf(source->spec);
    needs.claims.push_back({entry.name, source->kind, shared});
    needs.key +=
        fmt::format("c{:?}{:?}{}", entry.name, shared ? key.toString() : "", source->kind->key);
  }
  return needs;
}

std::shared_ptr<const DeviceRoom> DeviceBook::roomOf(const std::string& nodeName,
                                                     const Amounts& allocatable) {
  const auto host = hosts_.find(nodeName);
  if (host == hosts_.end()) return nullptr;
  std::shared_ptr<const DeviceRoom::Hardware>& hardware = host->second.hardware;
  if (!hardware || hardware->allocatable != allocatable)
    hardware = hardwareOf(host->second.slices, allocatable);

  std::set<const kube::ResourceClaim*> held;  // A claim may have devices of several pools.
  const auto room = std::make_shared<DeviceRoom>(hardware);
  for (const kube::PoolId& pool : hardware->pools) {
    const auto claims = claimsInPool_.find(pool);
    if (claims == claimsInPool_.end()) continue;
    for (const kube::ClaimPtr& claim : claims->second) {
      if (hardware->pools.size() == 1 || held.insert(claim.get()).second) room->hold(*claim);
    }
  }
  return room;
}

std::shared_ptr<const DeviceRoom> DeviceBook::emptyRoom(std::span<const kube::SlicePtr> slices,
                                                        const Amounts& allocatable) {
  return slices.empty() ? nullptr
                        : std::make_shared<const DeviceRoom>(hardwareOf(slices, allocatable));
}

std::shared_ptr<const DeviceRoom::Hardware> DeviceBook::hardwareOf(
    std::span<const kube::SlicePtr> slices, const Amounts& allocatable) {
  const std::vector<kube::CurrentPool> pools = kube::poolsOf(slices);
  DeviceRoom::Hardware hardware{matcher_, matcher_->matchesFor(pools), {}, allocatable};
  for (const kube::CurrentPool& pool : pools) hardware.pools.push_back(pool.id);
  return std::make_shared<const DeviceRoom::Hardware>(std::move(hardware));
}

}  // namespace gpuscale::estimator
