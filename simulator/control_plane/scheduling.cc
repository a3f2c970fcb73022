#include "simulator/control_plane/scheduling.h"

namespace gpuscale::simulator {

Scheduling::Scheduling(kwok::Clock& clock, kwok::MemoryCluster& cluster, Random random)
    : clock_(&clock),
      cluster_(&cluster),
      scheduler_(random),
      claims_(cluster),
      timer_(clock, [this] { run(); }, kwok::Turn::kSecond) {
  kwok::watch<kube::Node>(cluster, kube::Kind::kNode, lifetime_,
                          [this](const kube::NodePtr& before, const kube::NodePtr& after) {
                            scheduler_.updateNode(before, after);
                            wake();
                          });
  kwok::watch<kube::Pod>(cluster, kube::Kind::kPod, lifetime_,
                         [this](const kube::PodPtr& before, const kube::PodPtr& after) {
                           scheduler_.updatePod(before, after);
                           wake();
                         });
  for (const kube::Kind kind : kube::kDeviceKinds) {
    cluster.watch(
        kind, lifetime_.guard([this](const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
          scheduler_.updateDevices(before, after);
          wake();
        }));
  }
}

void Scheduling::wake() {
  if (scheduler_.hasWork()) timer_.runBy(clock_->now());
}

void Scheduling::run() {
  for (const scheduler::Decision& decision : scheduler_.schedule()) {
    if (!decision.node.empty()) {
      claims_.record(decision);
      if (!decision.pod->isBound())
        cluster_->bind(*decision.pod, decision.node, kwok::ignoreStatus);
      continue;
    }
    const auto marked = kube::copyOf(*decision.pod);
    kube::setCondition(marked->conditions, {.type = "PodScheduled",
                                            .status = "False",
                                            .reason = "Unschedulable",
                                            .lastTransition = clock_->now()});
    cluster_->update(decision.pod, marked, kwok::Cluster::Part::kStatus, kwok::ignoreReply);
  }
}

}  // namespace gpuscale::simulator
