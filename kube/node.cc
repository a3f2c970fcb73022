#include "kube/node.h"

#include <algorithm>

namespace gpuscale::kube {

bool Node::hasTaint(std::string_view key) const {
  return std::ranges::find(taints, key, &Taint::key) != taints.end();
}

void Node::removeTaint(std::string_view key) {
  std::erase_if(taints, [&](const Taint& taint) { return taint.key == key; });
}

void Node::markHealthy(Time now) {
  const auto report = [&](const char* type, const char* status, const char* reason) {
    setCondition(conditions, {type, status, reason, "", now, now});
  };
  report("Ready", "True", "KubeletReady");
  report("MemoryPressure", "False", "KubeletHasSufficientMemory");
  report("DiskPressure", "False", "KubeletHasNoDiskPressure");
  report("PIDPressure", "False", "KubeletHasSufficientPID");
  report("NetworkUnavailable", "False", "RouteCreated");
  phase = "Running";
}

}  // namespace gpuscale::kube
