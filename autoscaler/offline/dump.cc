#include "autoscaler/offline/dump.h"

#include <fmt/format.h>

#include "kube/admission.h"

namespace gpuscale::autoscaler {

void loadDump(kube::Manifests& objects, ClusterState& state, Warnings& warnings) {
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
}

}  // namespace gpuscale::autoscaler
