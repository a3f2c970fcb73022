#include "simulator/control_plane/claims.h"

#include <algorithm>

#include <fmt/format.h>

namespace gpuscale::simulator {

using kube::Kind;
using kube::ResourceClaim;
using Part = kwok::Cluster::Part;

ClaimController::ClaimController(kwok::MemoryCluster& cluster) : cluster_(&cluster) {
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_,
                         [this](const kube::PodPtr& before, const kube::PodPtr& after) {
                           if (before && !before->isFinished() && (!after || after->isFinished()))
                             release(*before);
                         });
}

void ClaimController::record(const scheduler::Decision& decision) {
  const kube::Pod& pod = *decision.pod;
  for (const kube::PodClaim& entry : pod.spec->claims) {
    if (!entry.isTemplate) reserveShared(pod.claimKeyOf(entry), decision);
  }
  std::shared_ptr<kube::Pod> informed;
  for (const scheduler::NewAllocation& allocation : decision.allocations) {
    if (allocation.shared) continue;
    if (!informed) informed = kube::copyOf(pod);
    createOwn(allocation, *informed);
  }
  if (informed) cluster_->update(decision.pod, informed, Part::kStatus, kwok::ignoreReply);
}

void ClaimController::createOwn(const scheduler::NewAllocation& allocation, kube::Pod& pod) {
  // A pending pod of a dump has its claim already.
  kube::Key key{pod.meta.ns, std::string(pod.generatedClaims.get(allocation.name))};
  if (const kube::ObjectPtr old = cluster_->cached(Kind::kResourceClaim, key)) {
    cluster_->remove(*old, kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  }
  while (key.name.empty() || cluster_->cached(Kind::kResourceClaim, key)) {
    key.name = fmt::format("{}-claim-{:05x}", pod.meta.name, namesGenerated_++);
  }
  const auto claim = std::make_shared<ResourceClaim>();
  claim->meta = {.name = key.name, .ns = key.ns, .owners = {pod.asOwner(true)}};
  claim->spec = allocation.spec;
  claim->allocation = allocation.allocation;
  claim->reservedFor = {{pod.meta.name, pod.meta.uid}};
  cluster_->create(claim, kwok::ignoreReply);
  pod.generatedClaims.set(allocation.name, key.name);
}

void ClaimController::reserveShared(const kube::Key& key, const scheduler::Decision& decision) {
  const auto claim = kube::as<ResourceClaim>(cluster_->cached(Kind::kResourceClaim, key));
  const kube::ObjectMeta& pod = decision.pod->meta;
  if (!claim || std::ranges::count(claim->reservedFor, pod.name, &kube::Consumer::name) > 0) return;
  const auto reserved = kube::copyOf(*claim);
  reserved->reservedFor.push_back({pod.name, pod.uid});
  const auto found =
      std::ranges::find(decision.allocations, key, &scheduler::NewAllocation::shared);
  if (found != decision.allocations.end()) reserved->allocation = found->allocation;
  if (!reserved->allocation) reserved->allocation.emplace();  // It asks for no device.
  cluster_->update(claim, reserved, Part::kStatus, kwok::ignoreReply);
}

void ClaimController::release(const kube::Pod& pod) {
  for (const kube::Key& key : pod.claimKeys()) {
    const auto claim = kube::as<ResourceClaim>(cluster_->cached(Kind::kResourceClaim, key));
    if (!claim) continue;
    if (!pod.sharesClaim(key.name)) {
      cluster_->remove(*claim, kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
      continue;
    }
    const auto freed = kube::copyOf(*claim);
    const auto isThatPod = [&](const kube::Consumer& consumer) {
      return consumer.name == pod.meta.name;
    };
    if (std::erase_if(freed->reservedFor, isThatPod) == 0) continue;
    if (freed->reservedFor.empty()) freed->allocation.reset();
    cluster_->update(claim, freed, Part::kStatus, kwok::ignoreReply);
  }
}

}  // namespace gpuscale::simulator
