#include "autoscaler/loop/loop.h"

#include <algorithm>

namespace gpuscale::autoscaler {

using kube::Kind;

Loop::Loop(kwok::Clock& clock, kwok::Cluster& cluster, provider::Provider& provider,
           LoopOptions options)
    : context_{&clock,
               &cluster,
               &provider,
               options.settings,
               std::move(options.narrator),
               Warnings(std::move(options.warn)),
               ClusterState(options.settings.expendablePriorityCutoff),
               Pacer(clock, options.settings.planner.scanInterval, [this] { runOnce(); })},
      runsWhenIdle_(options.runsWhenIdle),
      readiness_(context_),
      provisioning_(context_, readiness_),
      scaleUp_(context_, provisioning_, Random(options.seed, "expander")),
      scaleDown_(context_) {
  // The kinds that cluster-autoscaler reads. Deployments are not among them.
  std::vector<Kind> kinds = {
      Kind::kNode, Kind::kPod,        Kind::kPodDisruptionBudget,   Kind::kDaemonSet,
      Kind::kJob,  Kind::kReplicaSet, Kind::kReplicationController, Kind::kStatefulSet};
  kinds.insert(kinds.end(), kube::kDeviceKinds.begin(), kube::kDeviceKinds.end());
  kinds.insert(kinds.end(), kube::kStorageKinds.begin(), kube::kStorageKinds.end());
  if (context_.settings.readsPriorities()) kinds.push_back(Kind::kConfigMap);
  if (context_.settings.policy() == estimator::Policy::kStock) {
    context_.state.snapshot().ignoreSingleCards();
  } else {
    kinds.insert(kinds.end(), {Kind::kPodGroup, Kind::kVolcanoJob});
  }
  for (const Kind kind : kinds)
    cluster.watch(kind, lifetime_.guard(std::bind_front(&Loop::onEvent, this)));
}

estimator::Reasons Loop::explainPending(const kube::Pod& pod) {
  estimator::Snapshot& snapshot = context_.state.snapshot();
  const estimator::ShapePtr shape = snapshot.shapeOf(pod);
  return scaleUp_.explain({shape, 1, kube::copyOf(pod), snapshot.obstacleTo(*shape)}, clusterSize_,
                          context_.clock->now());
}

void Loop::onEvent(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  const Kind kind = (after ? after : before)->kind;
  if (kind == Kind::kNode)
    context_.onNode(kube::as<kube::Node>(before), kube::as<kube::Node>(after));
  context_.state.apply(before, after);
  scaleDown_.onEvent(before, after);
  if (kind == Kind::kNode)
    readiness_.onNode(kube::as<kube::Node>(before), kube::as<kube::Node>(after));
  const auto isUnschedulable = [&](const kube::ObjectPtr& object) {
    return object && kind == Kind::kPod && kube::as<kube::Pod>(object)->isUnschedulable();
  };
  if (isUnschedulable(after) && !isUnschedulable(before)) {
    context_.lastTurnedDown = context_.clock->now();
    context_.runAgain();
  } else {
    context_.pacer.runAtNextTick();
  }
}

void Loop::runOnce() {
  if (runsWhenIdle_) context_.pacer.runAtNextTick();
  const Time now = context_.clock->now();
  if (!provisioning_.isCalling()) provisioning_.update(now);
  if (provisioning_.isCalling()) return;
  const bool isHealthy = readiness_.isClusterHealthy(now);
  if (std::exchange(wasHealthy_, isHealthy) && !isHealthy) {
    context_.narrate(Topic::kTrouble,
                     "too many nodes are unready; nothing is added or removed until they recover");
  }
  if (!isHealthy) return;

  const estimator::Snapshot::Fork fork(context_.state.snapshot());
  const std::vector<estimator::Resident> displaced = scaleDown_.imagineRemovalsDone();
  clusterSize_ = provisioning_.imagineUpcomingNodes(now);
  Time heldUntil = scaleUp_.run(displaced, clusterSize_, now);
  if (const std::optional<Time> added = scaleUp_.lastTime()) {
    heldUntil = std::max(heldUntil, *added + context_.settings.scaleDown.delayAfterAdd);
  }
  scaleDown_.run(heldUntil, now);
}

}  // namespace gpuscale::autoscaler
