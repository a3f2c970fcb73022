#include "simulator/result/gpu_meter.h"

#include <algorithm>
#include <cmath>

#include "gpu/accelerators.h"
#include "gpu/volcano.h"
#include "utilization/usage.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;

/// Levels are integers. This many parts make a card, so that sevenths and most slices are exact.
constexpr double kPartsPerCard = 7 * 720'720;

bool holdsResources(const kube::PodPtr& pod) {
  return pod && pod->isBound() && !pod->isFinished();
}

kube::NodePtr ifSharesCards(const kube::NodePtr& node) {
  return node && gpu::sharedCardsOf(*node) ? node : nullptr;
}

}  // namespace

GpuMeter::GpuMeter(kwok::Clock& clock, kwok::Cluster& cluster, const provider::NodeGroups& groups)
    : clock_(&clock),
      cluster_(&cluster),
      groups_(&groups),
      provisioned_{Level(clock.now())},
      allocated_{Level(clock.now())} {
  kwok::watch<kube::Node>(cluster, Kind::kNode, lifetime_,
                          std::bind_front(&GpuMeter::onNode, this));
  kwok::watch<kube::ResourceSlice>(cluster, Kind::kResourceSlice, lifetime_,
                                   std::bind_front(&GpuMeter::onSlice, this));
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_, std::bind_front(&GpuMeter::onPod, this));
  kwok::watch<kube::ResourceClaim>(cluster, Kind::kResourceClaim, lifetime_,
                                   std::bind_front(&GpuMeter::onClaim, this));
}

double GpuMeter::provisionedHours(Time end) const {
  return provisioned_.level.hoursUntil(end) / kPartsPerCard;
}

double GpuMeter::allocatedHours(Time end) const {
  return allocated_.level.hoursUntil(end) / kPartsPerCard;
}

Series GpuMeter::provisioned(Time end) const {
  return provisioned_.level.seriesUntil(end, kPartsPerCard);
}

Series GpuMeter::allocated(Time end) const {
  return allocated_.level.seriesUntil(end, kPartsPerCard);
}

void GpuMeter::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (const auto was = ifSharesCards(before), is = ifSharesCards(after); was || is) {
    shared_.updateNode(was, is);
    recountShared((is ? is : was)->meta.name);
  }
  if (!after) return account(kube::idOf(*before), 0, provisioned_);
  if (before) return;
  // A group's cards are paid for from the start, though they may not be offered yet.
  const provider::NodeGroup* group = groupOf(*after);
  account(kube::idOf(*after),
          group != nullptr
              ? static_cast<double>(groups_->cardsOf(*group))
              : gpu::countCards(after->capacity, after->meta.labels, groups_->accelerators) +
                    static_cast<double>(gpu::countVgpuCards(after->capacity)),
          provisioned_);
}

void GpuMeter::onSlice(const kube::SlicePtr& before, const kube::SlicePtr& after) {
  const kube::ResourceSlice& slice = after ? *after : *before;
  if (!gpu::isAccelerator(slice.pool.driver, groups_->accelerators)) return;
  std::vector<kube::SlicePtr>& pool = slices_[slice.pool];
  std::erase(pool, before);
  if (after) pool.push_back(after);
  if (pool.empty()) slices_.erase(slice.pool);

  const auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", slice.nodeName}));
  const bool counts = after && node && groupOf(*node) == nullptr;
  account(kube::idOf(slice),
          counts ? static_cast<double>(gpu::countCards(slice.content->devices)) : 0, provisioned_);
}

void GpuMeter::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  if (holdsResources(before) == holdsResources(after)) return;
  if (!holdsResources(after)) {
    if (const auto sharer = sharers_.extract(before->key())) {
      shared_.updatePod(sharer.mapped(), nullptr);
      recountShared(before->nodeName);
    }
    return account(kube::idOf(*before), 0, allocated_);
  }
  kube::ResourceList requests = extendedRequestsOf(after->spec);
  if (requests.empty()) return;
  const auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", after->nodeName}));
  if (!node) return;
  if (shared_.find(after->nodeName)) {
    shared_.updatePod(nullptr, sharers_[after->key()] = after);
    recountShared(after->nodeName);
    requests.erase(gpu::kGpuNumber);
  }
  // What the node does not offer as a resource, the pod holds through a claim.
  std::erase_if(requests, [&](const auto& entry) {
    return kube::quantityOf(node->capacity, entry.first).isZero();
  });
  account(kube::idOf(*after), gpu::countCards(requests, node->meta.labels, groups_->accelerators),
          allocated_);
}

void GpuMeter::onClaim(const kube::ClaimPtr& before, const kube::ClaimPtr& after) {
  double cards = 0;
  const kube::ResourceClaim& claim = after ? *after : *before;
  if (after && claim.allocation) {
    for (const kube::AllocatedDevice& device : claim.allocation->devices)
      cards += cardsHeldBy(device);
  }
  account(kube::idOf(claim), cards, allocated_);
}

const provider::NodeGroup* GpuMeter::groupOf(const kube::Node& node) const {
  const std::optional<provider::InstanceId> id = provider::parseProviderId(node.providerId);
  return id ? groups_->find(id->group) : nullptr;
}

double GpuMeter::cardsHeldBy(const kube::AllocatedDevice& device) const {
  const auto pool = slices_.find(device.pool);
  if (pool == slices_.end() || device.adminAccess) return 0;
  for (const kube::SlicePtr& slice : pool->second) {
    const std::vector<kube::Device>& devices = slice->content->devices;
    const auto found = std::ranges::find(devices, device.device, &kube::Device::name);
    if (found == devices.end()) continue;
    double share = device.consumed.empty() ? 1 : 0;
    for (const auto& [name, capacity] : found->capacity) {
      if (capacity.value.isZero()) continue;
      share = std::max(share, kube::quantityOf(device.consumed, name).approximate() /
                                  capacity.value.approximate());
    }
    return share * gpu::cardShareOf(device.pool.driver, *found);
  }
  return 0;
}

const kube::ResourceList& GpuMeter::extendedRequestsOf(const kube::PodSpecPtr& spec) {
  constexpr std::size_t kMostSpecs = 4096;
  if (extendedRequests_.size() > kMostSpecs) extendedRequests_.clear();
  const auto [entry, isNew] = extendedRequests_.try_emplace(spec);
  if (isNew) {
    entry->second = spec->totalRequests();
    std::erase_if(entry->second,
                  [](const auto& one) { return !kube::isExtendedResource(one.first); });
  }
  return entry->second;
}

void GpuMeter::recountShared(const std::string& nodeName) {
  const std::optional<estimator::NodeId> id = shared_.find(nodeName);
  account({Kind::kNode, {"", nodeName}},
          id ? utilization::sharedCardsTaken(shared_[*id], shared_.resources()) : 0, allocated_);
}

void GpuMeter::account(const kube::ObjectId& id, double cards, Account& into) {
  const std::int64_t parts = std::llround(std::min(cards, 1e6) * kPartsPerCard);
  const auto held = into.parts.try_emplace(id).first;
  into.level.change(parts - std::exchange(held->second, parts), clock_->now());
  if (parts == 0) into.parts.erase(held);
}

}  // namespace gpuscale::simulator
