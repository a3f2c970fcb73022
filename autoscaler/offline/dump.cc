#include "autoscaler/offline/dump.h"

#include <fmt/format.h>

#include "estimator/devices/device_book.h"
#include "estimator/devices/explain.h"
#include "kube/admission.h"

namespace gpuscale::autoscaler {

void loadDump(const provider::NodeGroups& groups, kube::Manifests& objects, ClusterState& state,
              Warnings& warnings) {
  estimator::checkSelectors(objects);
  for (const provider::NodeGroup& group : groups.groups) {
    for (const kube::DeviceClassPtr& deviceClass : group.classes) state.apply(nullptr, deviceClass);
  }
  kube::Admission(warnings).admit(objects);
  for (const auto& object : objects) state.apply(nullptr, object);
  for (const estimator::NodeState& node : state.snapshot().nodes()) {
    if (node.node || node.residents.empty()) continue;
    const kube::Pod& pod = *node.residents.front().pod;
    warnings.add("unlisted node",
                 fmt::format("pods that are bound to a node which is not in the files "
                             "are left out, such as {} on {}",
                             pod.key().toString(), pod.nodeName));
  }
  for (const std::string& name : state.snapshot().devices().nodesWithSlices()) {
    if (state.snapshot().find(name)) continue;
    warnings.add(
        "slices of an unlisted node",
        fmt::format(
            "ResourceSlices of a node that is not in the files are left out, such as those of {}; "
            "add the Nodes, or name the file as a group's `template`",
            name));
  }
}

/// An API server fills a missing request in from the limit for a Pod, but not for a template.
void warnOfUnseenOverhead(const kube::Manifests& objects, estimator::Policy policy,
                          Warnings& warnings) {
  for (const auto& object : objects) {
    if (policy != estimator::Policy::kStock || object->kind != kube::Kind::kDaemonSet) continue;
    for (const kube::Container& container :
         kube::as<kube::Workload>(object)->pod.spec->containers) {
      for (const auto& [name, limit] : container.resources.limits) {
        if (container.resources.requests.contains(name)) continue;
        warnings.add(
            "overhead of " + object->key().toString(),
            fmt::format(
                "DaemonSet {}: it has a limit of {} and no request. gpuscale counts the limit, but "
                "cluster-autoscaler counts nothing for a new group, and may buy nodes that are too "
                "small",
                object->key().toString(), name));
      }
    }
  }
}

void equipBoundPods(estimator::Snapshot& snapshot, Warnings& warnings) {
  for (estimator::NodeId id = 0; id < snapshot.nodes().size(); ++id) {
    for (const estimator::Resident& resident : snapshot[id].residents) {
      const kube::Pod& pod = *resident.pod;
      if (!snapshot.lacksDevices(pod)) continue;
      const estimator::ShapePtr shape = snapshot.shapeOf(pod);
      const std::string lacks =
          fmt::format("the files hold no allocated ResourceClaim for {} on {}",
                      pod.key().toString(), pod.nodeName);
      if (snapshot.equip(id, shape)) {
        if (pod.isDaemonSetPod()) continue;  // It may be one that is yet to be made.
        warnings.add("equipped",
                     lacks + "; such pods are taken to hold the first devices that fit");
      } else {
        const std::string reason = whyNoDevices(snapshot[id].room.devices().get(), *shape);
        warnings.add("unequipped",
                     fmt::format("{}; such pods are taken to hold no device ({})", lacks, reason));
      }
    }
  }
}

}  // namespace gpuscale::autoscaler
