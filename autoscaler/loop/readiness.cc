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
    // An API server keeps whole seconds.
    const bool isNewborn = !before && after->meta.created + std::chrono::seconds(1) > since_;
    notReady_.try_emplace(after->meta.name, Entry{after, isNewborn}).first->second.node = after;
  } else if (before) {
    notReady_.erase(before->meta.name);
  }
}

bool Readiness::isClusterHealthy(Time now) const {
  const std::int64_t broken = std::ranges::count_if(
      notReady_, [&](const auto& entry) { return startupDeadline(*entry.second.node) <= now; });
  return !context_->settings.health.areTooMany(broken, context_->state.snapshot().nodeCount());
}

std::map<const provider::Pool*, Readiness::Unready> Readiness::survey(Time now) const {
  const estimator::Snapshot& snapshot = context_->state.snapshot();
  std::map<const provider::Pool*, Unready> pools;
  for (const auto& [name, entry] : notReady_) {
    const provider::Pool* pool = context_->poolOf(*entry.node);
    const std::optional<estimator::NodeId> id = snapshot.find(name);
    if (pool == nullptr || !id) continue;
    Unready& unready = pools[pool];
    if (const Time deadline = startupDeadline(*entry.node); now < deadline) {
      unready.starting.push_back(*id);
      context_->pacer.runFrom(deadline);
      continue;
    }
    ++unready.broken;
    if (entry.wasNeverReady && utilization::isEmpty(snapshot[*id]))
      unready.stillborn.push_back(entry.node->providerId);
  }
  return pools;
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
