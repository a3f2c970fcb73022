#include "estimator/devices/device_room.h"

#include <algorithm>

namespace gpuscale::estimator {

DeviceRoom::DeviceRoom(std::shared_ptr<const Hardware> hardware)
    : hardware_(std::move(hardware)), use_(inventory()) {}

void DeviceRoom::hold(const kube::ResourceClaim& claim) {
  if (!claim.allocation) return;
  if (claim.controller() == nullptr || claim.controller()->kind != "Pod") {
    consumers_[claim.key()] = std::ssize(claim.reservedFor);
  }
  for (const kube::AllocatedDevice& allocated : claim.allocation->devices) {
    const std::optional<DeviceId> id = find(allocated);
    if (!id || allocated.adminAccess) continue;
    const Inventory::Device& device = inventory().devices[*id];
    if (!device.source->isShareable || (allocated.shareId.empty() && allocated.consumed.empty())) {
      use_.hold(inventory(), *id, nullptr);
      continue;
    }
    std::vector<Draw> share;
    share.reserve(device.source->capacity.size());
    std::uint32_t gauge = device.capacities.begin;
    for (const auto& [name, capacity] : device.source->capacity) {
      share.push_back({gauge++, kube::quantityOf(allocated.consumed, name).nanos()});
    }
    use_.hold(inventory(), *id, &share);
  }
}

std::optional<DeviceId> DeviceRoom::find(const kube::AllocatedDevice& device) const {
  const auto pool = std::ranges::find(hardware_->pools, device.pool);
  if (pool == hardware_->pools.end()) return std::nullopt;
  const auto& byName = inventory().pools[pool - hardware_->pools.begin()].byName;
  const auto found = byName.find(device.device);
  return found == byName.end() ? std::nullopt : std::optional(found->second);
}

const kube::DeviceClass* DeviceRoom::classServing(const Shape& shape, ResourceId resource) const {
  if (hardware_->allocatable[resource] > 0) return nullptr;
  const auto extended = std::ranges::find(shape.extended, resource, &ExtendedResource::id);
  return extended == shape.extended.end() ? nullptr
                                          : hardware_->matcher->classes().serving(extended->name);
}

std::vector<DeviceRoom::Wanted> DeviceRoom::wantedBy(const Shape& shape) const {
  std::vector<Wanted> wanted;
  for (const ClaimNeed& need : shape.claims) {
    if (!need.shared || !consumers_.contains(*need.shared)) wanted.push_back({&need, need.kind});
  }
  Matcher::DeviceCounts counts;
  for (const Request& request : shape.requests) {
    const kube::DeviceClass* deviceClass = classServing(shape, request.resource);
    if (deviceClass != nullptr) counts.emplace_back(deviceClass->meta.name, request.amount);
  }
  if (!counts.empty()) wanted.push_back({nullptr, &hardware_->matcher->kindOf(counts)});
  return wanted;
}

std::int64_t DeviceRoom::capacityFor(const Shape& shape, std::int64_t most) const {
  constexpr std::size_t kMaxAnswers = 32;
  const std::uint64_t version = hardware_->matcher->classes().version();
  for (const Answer& answer : answers_) {
    if (answer.shape == shape.id && answer.classesVersion == version &&
        (answer.isAll || answer.count >= most)) {
      return std::min(answer.count, most);
    }
  }
  const std::int64_t count = DeviceRoom(*this).serve(shape, most, nullptr);
  if (answers_.size() == kMaxAnswers) answers_.erase(answers_.begin());
  answers_.push_back({shape.id, version, count, count < most});
  return count;
}

std::shared_ptr<const DeviceRoom> DeviceRoom::after(const Shape& shape, std::int64_t count,
                                                    Grants& grants) const {
  const auto next = std::make_shared<DeviceRoom>(*this);
  next->answers_.clear();
  next->serve(shape, count, &grants);
  return next;
}

std::int64_t DeviceRoom::serve(const Shape& shape, std::int64_t count, Grants* grants) {
  for (const ClaimNeed& need : shape.claims) {
    if (!need.shared) continue;
    const auto held = consumers_.find(*need.shared);
    count = std::min(count, kube::kMaxPodsPerClaim - (held == consumers_.end() ? 0 : held->second));
  }
  std::vector<Wanted> wanted;
  std::vector<const MatchedClaim*> claims;
  std::int64_t served = 0;
  for (; served < count; ++served) {
    // The first pod brings the shared claims with it. The others all want the same.
    if (served == 0 || (served == 1 && shape.sharesClaims)) {
      wanted = wantedBy(shape);
      claims.clear();
      for (const Wanted& one : wanted)
        claims.push_back(&hardware_->matcher->match(*one.kind, *hardware_->matches));
    }
    const SearchResult result = allocate(inventory(), claims, use_);
    if (result.outcome != SearchResult::Outcome::kFound) break;
    for (const ClaimNeed& need : shape.claims) {
      if (need.shared) ++consumers_[*need.shared];
    }
    if (grants == nullptr) continue;
    for (const Pick& pick : result.picks) {
      grants->push_back({served, pick.candidate->device, wanted[pick.claim].need,
                         pick.alternative->request, pick.alternative->source});
    }
  }
  return served;
}

std::vector<kube::AllocatedDevice> DeviceRoom::describe(std::span<const Grant> grants,
                                                        const ClaimNeed* need) const {
  std::vector<kube::AllocatedDevice> devices;
  for (const Grant& grant : grants) {
    if (grant.need != need || grant.isSharedCard()) continue;
    const Inventory::Device& device = inventory().devices[grant.device];
    kube::AllocatedDevice& line = devices.emplace_back(kube::AllocatedDevice{
        grant.request->nameOf(*grant.alternative), hardware_->pools[device.pool],
        device.source->name, grant.alternative->adminAccess});
    if (!device.source->isShareable) continue;
    line.shareId = std::to_string(devices.size());
    const kube::ResourceList& requests = grant.alternative->capacity;
    for (const auto& [name, capacity] : device.source->capacity) {
      line.consumed[name] = capacity.consumedBy(requests, name).value_or(capacity.value);
    }
  }
  return devices;
}

}  // namespace gpuscale::estimator
