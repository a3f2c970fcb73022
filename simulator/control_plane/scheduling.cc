#include "simulator/control_plane/scheduling.h"

namespace gpuscale::simulator {

using kwok::Cluster;

Scheduling::Scheduling(kwok::Clock& clock, kwok::MemoryCluster& cluster, Random random,
                       scheduler::Profiles profiles)
    : clock_(&clock),
      cluster_(&cluster),
      scheduler_(random, std::move(profiles)),
      claims_(cluster),
      timer_(clock, [this] { run(); }, kwok::Turn::kSecond) {
  for (const kube::Kind kind : scheduler::Scheduler::kinds()) {
    cluster.watch(
        kind, lifetime_.guard([this](const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
          scheduler_.update(before, after);
          wake();
        }));
  }
}

void Scheduling::wake() {
  if (scheduler_.hasWork()) timer_.runBy(clock_->now());
}

void Scheduling::run() {
  for (const scheduler::Decision& decision : scheduler_.schedule()) {
    if (decision.node.empty()) {
      setCondition(decision.pod, {"PodScheduled", "False", "Unschedulable"});
    } else {
      start(decision);
    }
  }
}

void Scheduling::start(const scheduler::Decision& decision) {
  for (const kube::PodPtr& victim : decision.victims) {
    setCondition(victim, {"DisruptionTarget", "True", "PreemptionByScheduler"});
    cluster_->remove(*victim, Cluster::Grace::kNone, kwok::ignoreStatus);
  }
  claims_.record(decision);
  if (decision.annotations) {
    const auto pod = kube::as<kube::Pod>(cluster_->cached(kube::Kind::kPod, decision.pod->key()));
    const auto annotated = kube::copyOf(*pod);
    annotated->meta.annotations = *decision.annotations;
    cluster_->update(pod, annotated, Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
  }
  if (!decision.pod->isBound()) cluster_->bind(*decision.pod, decision.node, kwok::ignoreStatus);
}

void Scheduling::setCondition(const kube::PodPtr& pod, kube::Condition condition) {
  const auto marked = kube::copyOf(*pod);
  condition.lastTransition = clock_->now();
  kube::setCondition(marked->conditions, std::move(condition));
  cluster_->update(pod, marked, Cluster::Part::kStatus, kwok::ignoreReply);
}

}  // namespace gpuscale::simulator
