#include "autoscaler/offline/needs.h"

#include <map>

#include <fmt/format.h>

namespace gpuscale::autoscaler {
namespace {

using kube::Kind;

/// A template that names its node skips the scheduler, but still needs room there.
kube::PodSpecPtr pinnedToItsNode(const kube::PodTemplate& pod) {
  if (pod.nodeName.empty()) return pod.spec;
  const auto spec = kube::copyOf(*pod.spec);
  spec->requiredAffinity = {{.name = {{.key = "metadata.name", .values = {pod.nodeName}}}}};
  return spec;
}

}  // namespace

std::string Need::nameOf(std::int64_t index) const {
  if (!podName.empty()) return kube::Key{workload.key.ns, podName}.toString();
  return fmt::format("{}-{}", workload.key.toString(), firstOrdinal + index);
}

std::vector<Need> findNeeds(const kube::Manifests& objects, ClusterState& state,
                            Warnings& warnings) {
  const auto find = std::bind_front(&utilization::Guardians::findController, &state.guardians());
  std::map<kube::ObjectId, std::int64_t> existing;
  for (const auto& object : objects) {
    if (object->kind != Kind::kPod) continue;
    const kube::PodPtr pod = kube::as<kube::Pod>(object);
    if (pod->isActive()) ++existing[kube::topOwnerOf(*pod, find)];
  }

  std::vector<Need> needs;
  const auto add = [&](const kube::PodSpec& spec, Need need) {
    if (need.count <= 0 || spec.gated) return;
    if (!state.isExpendable(spec)) return needs.push_back(std::move(need));
    warnings.add(
        need.workload.key.toString() +
        ": its priority is below --expendable-pods-priority-cutoff, so no node is bought for it");
  };
  estimator::Snapshot& snapshot = state.snapshot();
  for (const auto& object : objects) {
    if (object->kind == Kind::kPod) {
      const kube::PodPtr pod = kube::as<kube::Pod>(object);
      if (pod->isBound() || !pod->isActive() || pod->isDaemonSetPod()) continue;
      add(*pod->spec, {kube::topOwnerOf(*pod, find), snapshot.shapeOf(*pod), 1, pod->meta.name});
    } else if (kube::isWorkload(object->kind) && object->kind != Kind::kDaemonSet) {
      const std::optional<kube::ObjectId> owner = kube::controllerIdOf(*object);
      if (owner && find(*owner)) continue;  // Its Deployment speaks for it.
      const kube::WorkloadPtr workload = kube::as<kube::Workload>(object);
      const auto sample = workload->makePod("");
      sample->spec = pinnedToItsNode(workload->pod);
      const std::int64_t has = existing[kube::idOf(*workload)];
      add(*workload->pod.spec, {kube::idOf(*workload), snapshot.shapeOf(*sample),
                                workload->wantedPods() - has, "", has});
    }
  }
  return needs;
}

}  // namespace gpuscale::autoscaler
