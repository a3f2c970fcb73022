#include "advisor/check/check.h"

#include "advisor/check/traps.h"

namespace gpuscale::advisor {

Findings check(const provider::NodeGroups& groups, kube::Manifests objects,
               const CheckOptions& options, Warnings& warnings) {
  for (const provider::NodeGroup& group : groups.groups) {
    if (group.faults.empty()) continue;
    warnings.add("faults",
                 group.name + ": a check leaves faults out; use simulate to see what they do");
  }
  Setup setup(groups, std::move(objects), options, warnings);
  Findings findings;
  checkReadiness(setup, findings);
  checkDevices(setup, findings);
  checkDaemonSets(setup, findings);
  checkWorkloads(setup, findings);
  checkFlags(setup, findings);
  checkScaleDown(setup, findings);
  return findings;
}

}  // namespace gpuscale::advisor
