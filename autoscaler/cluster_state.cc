#include "autoscaler/cluster_state.h"

#include "autoscaler/zero_or_max.h"
#include "estimator/filters.h"

namespace gpuscale::autoscaler {
namespace {

using kube::Kind;

template <typename Map>
void store(Map& map, const typename Map::key_type& key, const typename Map::mapped_type& value) {
  if (value) {
    map[key] = value;
  } else {
    map.erase(key);
  }
}

}  // namespace

ClusterState::ClusterState(std::int64_t expendableCutoff)
    : expendableCutoff_(expendableCutoff), unschedulable_(snapshot_) {}

void ClusterState::apply(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  const kube::Object& object = after ? *after : *before;
  gangs_.apply(before, after);
  if (object.kind == Kind::kNode) {
    snapshot_.updateNode(kube::as<kube::Node>(before), kube::as<kube::Node>(after));
  } else if (object.kind == Kind::kPod) {
    applyPod(kube::as<kube::Pod>(before), kube::as<kube::Pod>(after));
  } else if (object.kind == Kind::kPodDisruptionBudget) {
    store(guardians_.budgets, object.key(), kube::as<kube::PodDisruptionBudget>(after));
  } else if (object.kind == Kind::kConfigMap && object.meta.name == kube::kPriorityExpanderMap) {
    store(priorityMaps_, object.meta.ns, kube::as<kube::ConfigMap>(after));
  } else if (kube::isDeviceKind(object.kind)) {
    snapshot_.updateDevices(before, after);
  } else if (std::ranges::count(kube::kStorageKinds, object.kind) > 0) {
    snapshot_.updateStorage(before, after);
  } else if (kube::isWorkload(object.kind)) {
    store(guardians_.controllers, kube::idOf(object), kube::as<kube::Workload>(after));
    if (object.kind == Kind::kDaemonSet)
      store(daemonSets_, object.key(), kube::as<kube::Workload>(after));
  }
}

void ClusterState::applyPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  if (isExpendable(*(after ? after : before)->spec)) return;
  const auto ifNeedsNode = [](const kube::PodPtr& pod) {
    const bool needs = pod && pod->isUnschedulable() && pod->isActive() &&
                       pod->nominatedNodeName.empty() && !pod->isDaemonSetPod();
    return needs ? pod : nullptr;
  };
  snapshot_.updatePod(before, after);
  unschedulable_.update(ifNeedsNode(before), ifNeedsNode(after));
  for (const auto& [pod, sign] : {std::pair(ifNeedsNode(before), -1), {ifNeedsNode(after), 1}}) {
    if (pod && pod->meta.annotations.contains(kScaleUpDelayAnnotation)) delayedPods_ += sign;
  }
}

bool ClusterState::isExpendable(const kube::PodSpec& spec) const {
  return spec.priority.value_or(0) < expendableCutoff_;
}

std::vector<kube::PodPtr> ClusterState::daemonSetPodsFor(const kube::Node& node) const {
  std::vector<kube::PodPtr> pods;
  for (const auto& [key, daemonSet] : daemonSets_) {
    if (estimator::runsOn(daemonSet->pod, node))
      pods.push_back(daemonSet->makePodOn(node.meta.name));
  }
  return pods;
}

estimator::Offer ClusterState::offerOf(const provider::NodeGroups& groups,
                                       const provider::NodeGroup& group, const kube::NodePtr& node,
                                       std::span<const kube::SlicePtr> slices, std::int64_t size) {
  estimator::Offer offer{group.name,
                         snapshot_.emptyState(node, slices),
                         size,
                         group.maxSize,
                         group.pricePerHour,
                         groups.cardsOf(group)};
  offer.zeroOrMax = isZeroOrMax(group);
  for (const kube::PodPtr& pod : daemonSetPodsFor(*node)) {
    const estimator::ShapePtr shape = snapshot_.shapeOf(*pod);
    offer.fresh.add({pod, shape, 1, true, offer.fresh.room.takeDevices(*shape, 1)});
  }
  return offer;
}

}  // namespace gpuscale::autoscaler
