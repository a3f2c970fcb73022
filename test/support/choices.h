#pragma once

#include <string>
#include <vector>

#include "autoscaler/settings.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

// For tests of which groups grow.
namespace gpuscale::test {

inline autoscaler::Settings settingsOf(const std::vector<std::string>& flags, Warnings& warnings,
                                       estimator::Policy policy = estimator::Policy::kStock) {
  autoscaler::Settings settings;
  settings.planner.rules.policy = policy;
  applyFlags(flags, settings, warnings);
  return settings;
}

/// The priority expander's ConfigMap. `priorities` is flow YAML: "{10: [a], 20: [b]}".
inline std::string priorityMap(const std::string& priorities,
                               const std::string& ns = "kube-system") {
  return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: "
         "cluster-autoscaler-priority-expander, namespace: " +
         ns + "}, data: {priorities: \"" + priorities + "\"}}\n";
}

}  // namespace gpuscale::test
