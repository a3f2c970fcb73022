#include "autoscaler/loop/readiness.h"

#include <algorithm>

#include "gpu/accelerators.h"

namespace gpuscale::autoscaler {
namespace {

/// cluster-autoscaler waits only for the GPUs that it knows, and only on a node with the GPU label.
/// So it buys again for a node whose other devices are late.
bool stockAwaitsDevices(const kube::Node& node, const provider::NodeGroups& groups) {
  return node.meta.labels.contains(groups.gpuLabel) && !gpu::autoscalerGpuIn(node.allocatable);
}

bool bestAwaitsDevices(const kube::Node& node, const provider::NodeGroups& groups) {
  const provider::NodeGroup* group =
      groups.find(node.meta.annotations.get(provider::kGroupAnnotation));
  if (group == nullptr) return false;
  return std::ranges::any_of(group->hardware.allocatable, [&](const auto& entry) {
    return !node.allocatable.contains(entry.first);
  });
}

}  // namespace

void Readiness::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  if (after && !isReady(*after)) {
    notReady_[after->meta.name] = after;
  } else if (before) {
    notReady_.erase(before->meta.name);
  }
}

bool Readiness::isClusterHealthy(Time now) const {
  const HealthSettings& health = context_->settings.health;
  const std::int64_t broken = std::ranges::count_if(
      notReady_, [&](const auto& entry) { return startupDeadline(*entry.second) <= now; });
  const auto all = static_cast<double>(context_->state.snapshot().nodeCount());
  return broken <= health.okUnreadyCount ||
         static_cast<double>(broken) <= all * health.maxUnreadyPercent / 100;
}

std::int64_t Readiness::imagineUpcomingNodes(Time now) {
  estimator::Snapshot& snapshot = context_->state.snapshot();
  std::map<const provider::Pool*, std::int64_t> starting;
  for (const auto& [name, node] : notReady_) {
    const provider::Pool* pool = context_->poolOf(*node);
    const std::optional<estimator::NodeId> id = snapshot.find(name);
    if (pool == nullptr || !id || startupDeadline(*node) <= now) continue;
    ++starting[pool];
    snapshot.hide(*id);
    context_->pacer.runFrom(startupDeadline(*node));
  }
  std::int64_t size = snapshot.nodeCount();
  for (const provider::Pool& pool : context_->provider->pools()) {
    size += pool.unregisteredCount();
    const std::int64_t upcoming = pool.unregisteredCount() + starting[&pool];
    if (upcoming == 0) continue;
    const estimator::Offer offer = context_->offerOf(pool);
    for (std::int64_t i = 0; i < upcoming; ++i) snapshot.addNode(offer.fresh);
  }
  return size;
}

bool Readiness::isReady(const kube::Node& node) const {
  const auto awaitsDevices = context_->settings.policy() == estimator::Policy::kStock
                                 ? stockAwaitsDevices
                                 : bestAwaitsDevices;
  return node.isReady() && !kube::isTrue(node.conditions, "DiskPressure") &&
         !kube::isTrue(node.conditions, "NetworkUnavailable") &&
         !node.hasTaint(kube::kNotReadyTaint) && !node.hasTaint(kube::kUnreachableTaint) &&
         !node.hasTaint(kwok::kDevicesPendingTaint) &&
         !awaitsDevices(node, context_->provider->groups());
}

Time Readiness::startupDeadline(const kube::Node& node) const {
  return node.meta.created + context_->settings.health.maxStartupTime;
}

}  // namespace gpuscale::autoscaler
