#include "autoscaler/settings.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include <fmt/format.h>

#include "autoscaler/totals.h"
#include "base/error.h"
#include "base/text.h"
#include "estimator/stock/decision.h"
#include "gpu/accelerators.h"

namespace gpuscale::autoscaler {

bool Settings::readsPriorities() const {
  return policy() == estimator::Policy::kStock &&
         std::ranges::count(scaleUp.expanders, estimator::ExpanderKind::kPriority) > 0;
}

utilization::GroupRules Settings::rulesFor(const provider::NodeGroup& group) const {
  const provider::AutoscalingOverrides& own = group.autoscaling;
  return {own.scaleDownUtilizationThreshold.value_or(groupDefaults.utilizationThreshold),
          own.scaleDownGpuUtilizationThreshold.value_or(groupDefaults.gpuUtilizationThreshold),
          own.scaleDownUnneededTime.value_or(groupDefaults.unneededTime),
          own.scaleDownUnreadyTime.value_or(groupDefaults.unreadyTime),
          own.ignoreDaemonSetsUtilization.value_or(groupDefaults.ignoreDaemonSets)};
}

utilization::PlannerOptions Settings::plannerFor(const provider::NodeGroups& groups) const {
  utilization::PlannerOptions options = planner;
  options.rules.gpuLabel = groups.gpuLabel;
  options.rules.accelerators = groups.accelerators;
  return options;
}

std::int64_t Settings::roomInCluster(std::int64_t nodes) const {
  return scaleUp.maxNodesTotal == 0 ? estimator::kNoLimit : scaleUp.maxNodesTotal - nodes;
}

Settings defaultsOf(std::string_view version) {
  const std::int64_t minor = kube::Version::parse(version).value_or(kube::Version{0}).minor;
  if (minor < 34 || minor > 36) {
    throw InputError("expected an autoscaler version of 1.34, 1.35 or 1.36, got " + quote(version));
  }
  Settings settings;
  settings.frequentLoops = minor >= 35;
  settings.knowsOtherVendors = minor >= 35;
  settings.zeroTotalIsNoLimit = minor < 35;
  settings.health.givesUpFailedScaleUps = minor >= 36;
  settings.planner.rules.drain.honoursOnCompletion = minor >= 36;
  settings.planner.rules.stockReadsCounters = minor >= 36;
  return settings;
}

void warnOfUnmodelled(const provider::NodeGroups& groups, const Settings& settings,
                      Warnings& warnings) {
  warnOfUncountedGpus(groups, settings, warnings);
  for (const provider::NodeGroup& group : groups.groups) {
    const Duration limit = settings.provisionTimeOf(group);
    if (group.boot.delay + group.boot.gpuDelay > limit) {
      warnings.add(
          fmt::format("{}: boot takes longer than max-node-provision-time ({}), so an autoscaler "
                      "gives up on its nodes",
                      group.name, formatDuration(limit)));
    }
    const auto gpu = gpu::autoscalerGpuIn(group.hardware.allocatable);
    if (settings.policy() == estimator::Policy::kStock && gpu && !settings.knowsGpu(*gpu)) {
      warnings.add(fmt::format(
          "{}: cluster-autoscaler 1.34 does not take {} for a GPU, which is not modelled; "
          "`gpuscale check` says what follows",
          group.name, *gpu));
    }
    for (const provider::Fault& fault : group.faults) {
      for (const std::string& rpc :
           fault.rpcs | std::views::filter(std::not_fn(provider::isResize))) {
        warnings.add(fmt::format(
            "{}: {} on {} has no effect on gpuscale's own loop, whose only calls are resizes",
            group.name, nameOf(fault.kind), rpc));
      }
    }
  }
}

}  // namespace gpuscale::autoscaler
