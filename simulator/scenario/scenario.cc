#include "simulator/scenario/scenario.h"

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::simulator {

using kube::Kind;

std::string workloadKey(const kube::ObjectId& id) {
  const std::string kind =
      id.kind == Kind::kVolcanoJob ? "vcjob" : toLower(kube::infoOf(id.kind).name);
  return fmt::format("{}/{}/{}", id.key.ns, kind, id.key.name);
}

KnownKeys keysOf(const Scenario& scenario) {
  KnownKeys known;
  for (const provider::NodeGroup& group : scenario.groups.groups) known.groups.insert(group.name);
  std::set<std::string>& keys = known.workloads;
  const auto addObjects = [&](const kube::Manifests& objects) {
    for (const auto& object : objects) {
      if (object->kind == Kind::kDaemonSet) continue;
      if (isRunOnce(object->kind) || kube::isWorkload(object->kind))
        keys.insert(workloadKey(kube::idOf(*object)));
      if (const auto owner = kube::controllerIdOf(*object)) keys.insert(workloadKey(*owner));
    }
  };
  addObjects(scenario.cluster);
  for (const Step& step : scenario.steps) {
    if (const auto* apply = std::get_if<Apply>(&step.action)) addObjects(apply->objects);
    if (const auto* trace = std::get_if<Trace>(&step.action))
      keys.insert(trace->workloads.begin(), trace->workloads.end());
  }
  return known;
}

Duration lastFaultEdgeOf(const provider::NodeGroups& groups) {
  Duration last{};
  for (const provider::NodeGroup& group : groups.groups) {
    for (const provider::Fault& fault : group.faults)
      last = std::max(last, fault.from.value_or(Duration()) + fault.length.value_or(Duration()));
  }
  return last;
}

bool isRunOnce(Kind kind) {
  return kind == Kind::kJob || kind == Kind::kVolcanoJob || kind == Kind::kPod;
}

}  // namespace gpuscale::simulator
