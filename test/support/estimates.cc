#include "test/support/estimates.h"

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

autoscaler::Estimate estimateFor(const std::string& groups, const std::string& yaml,
                                 const Asked& asked) {
  Warnings unheard;
  Warnings& warnings = asked.warnings != nullptr ? *asked.warnings : unheard;
  autoscaler::EstimateOptions options{.listsPlacements = true};
  options.settings.planner.rules.policy = asked.policy;
  applyFlags(asked.flags, options.settings, warnings);
  return estimate(groupsOf(groups), objectsOf(yaml), options, warnings);
}

std::string summaryOf(const autoscaler::Estimate& estimate) {
  return std::to_string(estimate.bill.placedPods) + " on " + at(toValue(estimate), "nodes");
}

}  // namespace gpuscale::test
