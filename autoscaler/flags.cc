#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "autoscaler/flag_values.h"
#include "autoscaler/settings.h"
#include "base/document/field.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale::autoscaler {
namespace {

using Setter = std::function<void(const Field&)>;
using FlagTable = std::map<std::string_view, Setter>;

Setter into(bool& setting) {
  return [&setting](const Field& value) { setting = value.booleanOr(true); };
}

Setter into(Duration& setting) {
  return [&setting](const Field& value) { setting = value.duration(); };
}

Setter into(std::int64_t& setting, std::int64_t min = 0) {
  return [&setting, min](const Field& value) { setting = value.integer(min); };
}

Setter into(double& setting, double max) {
  return [&setting, max](const Field& value) { setting = value.number(0, max); };
}

Setter into(std::vector<std::string>& setting) {
  return [&setting](const Field& value) { setting.push_back(value.string()); };
}

/// A later limit on the same resource replaces an earlier one.
Setter into(std::vector<TotalLimit>& limits, TotalLimit (*decode)(const Field&)) {
  return [&limits, decode](const Field& value) {
    const TotalLimit limit = decode(value);
    std::erase_if(limits, [&](const TotalLimit& other) {
      return other.resource == limit.resource && other.gpuType == limit.gpuType;
    });
    limits.push_back(limit);
  };
}

/// The flags by which `stock` chooses among groups. `best` has its own way.
FlagTable choiceFlags(ScaleUpSettings& up) {
  return {
      {"balance-similar-node-groups", into(up.balancing.enabled)},
      {"balancing-ignore-label", into(up.balancing.ignoredLabels)},
      {"balancing-label", into(up.balancing.onlyLabels)},
      {"expander", [&up](const Field& value) { up.expanders = decodeExpanders(value); }},
      {"max-allocatable-difference-ratio", into(up.balancing.allocatableRatio, 1)},
      {"max-free-difference-ratio", into(up.balancing.freeRatio, 1)},
      {"memory-difference-ratio", into(up.balancing.memoryRatio, 1)},
  };
}

FlagTable modelledFlags(Settings& settings) {
  ScaleUpSettings& up = settings.scaleUp;
  ScaleDownSettings& down = settings.scaleDown;
  HealthSettings& health = settings.health;
  utilization::GroupRules& group = settings.groupDefaults;
  utilization::PlannerOptions& planner = settings.planner;
  utilization::DrainOptions& drain = planner.rules.drain;
  return {
      {"blocking-system-pod-distruption-timeout", into(drain.blockingSystemPodTimeout)},
      {"bypassed-scheduler-names",
       [&up](const Field& value) { up.waitsForMorePods = value.string().empty(); }},
      {"cordon-node-before-terminating", into(down.cordons)},
      {"cores-total", into(settings.totals, decodeCoresTotal)},
      {"enforce-node-group-min-size", into(up.enforcesMinSize)},
      {"expendable-pods-priority-cutoff",
       into(settings.expendablePriorityCutoff, std::numeric_limits<std::int32_t>::min())},
      {"frequent-loops-enabled", into(settings.frequentLoops)},
      {"gpu-total", into(settings.totals, decodeGpuTotal)},
      {"ignore-daemonsets-utilization", into(group.ignoreDaemonSets)},
      {"ignore-mirror-pods-utilization", into(planner.rules.ignoreMirrorPods)},
      {"initial-node-group-backoff-duration", into(up.initialBackoff)},
      {"max-bulk-soft-taint-count", into(down.maxSoftTaintsPerLoop)},
      {"max-drain-parallelism", into(down.maxDrainParallelism)},
      {"max-graceful-termination-sec", into(down.maxGracefulTerminationSeconds)},
      {"max-node-group-backoff-duration", into(up.maxBackoff)},
      {"max-node-provision-time", into(health.maxProvisionTime)},
      {"max-node-startup-time", into(health.maxStartupTime)},
      {"max-nodes-per-scaleup", into(up.maxNodesPerScaleUp)},
      {"max-nodes-total", into(up.maxNodesTotal)},
      {"max-pod-eviction-time", into(down.maxEvictionTime)},
      {"max-scale-down-parallelism", into(planner.maxParallelism)},
      {"max-total-unready-percentage", into(health.maxUnreadyPercent, 100)},
      {"memory-total", into(settings.totals, decodeMemoryTotal)},
      {"min-replica-count", into(drain.minReplicaCount)},
      {"namespace", [&settings](const Field& value) { settings.configNamespace = value.string(); }},
      {"new-pod-scale-up-delay", into(up.newPodDelay)},
      {"node-delete-delay-after-taint", into(down.delayAfterTaint)},
      {"node-group-backoff-reset-timeout", into(up.backoffReset)},
      {"ok-total-unready-count", into(health.okUnreadyCount)},
      {"scale-down-delay-after-add", into(down.delayAfterAdd)},
      {"scale-down-delay-after-delete", into(down.delayAfterDelete)},
      {"scale-down-delay-after-failure", into(down.delayAfterFailure)},
      {"scale-down-enabled", into(down.enabled)},
      {"scale-down-gpu-utilization-threshold", into(group.gpuUtilizationThreshold, 1)},
      {"scale-down-unneeded-time", into(group.unneededTime)},
      {"scale-down-unready-enabled", into(planner.rules.removesUnreadyNodes)},
      {"scale-down-unready-time", into(group.unreadyTime)},
      {"scale-down-utilization-threshold", into(group.utilizationThreshold, 1)},
      {"scan-interval",
       [&planner](const Field& value) {
         planner.scanInterval = value.duration();
         if (planner.scanInterval < std::chrono::milliseconds(1))
           value.failExpecting("at least 1ms");
       }},
      {"skip-nodes-with-custom-controller-pods", into(drain.skipNodesWithCustomControllerPods)},
      {"skip-nodes-with-local-storage", into(drain.skipNodesWithLocalStorage)},
      {"skip-nodes-with-system-pods", into(drain.skipNodesWithSystemPods)},
      {"unremovable-node-recheck-timeout", into(planner.recheckTimeout)},
  };
}

bool isModelledGate(std::string_view setting) {
  constexpr auto kGates = std::to_array<std::string_view>(
      {"DRAAdminAccess", "DRAConsumableCapacity", "DRADeviceTaints", "DRAExtendedResource",
       "DRAPartitionableDevices", "DRAPrioritizedList", "DynamicResourceAllocation"});
  return setting.ends_with("=true") &&
         std::ranges::count(kGates, setting.substr(0, setting.find('='))) > 0;
}

/// It is about running the program, or it asks for what is modelled anyway.
bool changesNothing(std::string_view name, std::string_view value) {
  constexpr auto kPlumbing = std::to_array<std::string_view>({"address",
                                                              "alsologtostderr",
                                                              "cloud-config",
                                                              "cloud-provider",
                                                              "cluster-name",
                                                              "emit-per-nodegroup-metrics",
                                                              "grpc-expander-cert",
                                                              "grpc-expander-url",
                                                              "kube-api-content-type",
                                                              "kube-client-burst",
                                                              "kube-client-qps",
                                                              "kubeconfig",
                                                              "kubernetes",
                                                              "logtostderr",
                                                              "profiling",
                                                              "status-config-map-name",
                                                              "stderrthreshold",
                                                              "user-agent",
                                                              "v",
                                                              "write-status-configmap"});
  return std::ranges::count(kPlumbing, name) > 0 || name.starts_with("leader-elect") ||
         (name == "estimator" && value == "binpacking") ||
         (name == "enable-dynamic-resource-allocation" && parseBoolean(value).value_or(true)) ||
         (name == "feature-gates" && std::ranges::all_of(split(value, ','), isModelledGate));
}

}  // namespace

std::vector<Flag> parseFlags(std::span<const std::string> arguments) {
  std::vector<Flag> flags;
  for (const std::string& argument : arguments) {
    std::string_view text = trim(argument);
    if (text.starts_with('-') && !parseNumber(text)) {
      text.remove_prefix(text.starts_with("--") ? 2 : 1);
      const std::size_t end = text.find_first_of("= ");
      flags.push_back({std::string(text.substr(0, end)), end == std::string_view::npos
                                                             ? Value()
                                                             : Value(trim(text.substr(end + 1)))});
    } else if (!flags.empty() && flags.back().value.isNull()) {
      flags.back().value = text;
    } else {
      throw InputError("expected a flag such as --scan-interval=10s, got " + quote(argument));
    }
  }
  return flags;
}

void applyFlags(std::span<const std::string> flags, Settings& settings, Warnings& warnings) {
  const FlagTable stockOnly = choiceFlags(settings.scaleUp);
  FlagTable table = modelledFlags(settings);
  table.insert(stockOnly.begin(), stockOnly.end());
  std::vector<std::string_view> names;
  for (const auto& [name, setter] : table) names.push_back(name);
  for (const Flag& flag : parseFlags(flags)) {
    const Document value{"--" + flag.name, flag.value};
    if (const auto entry = table.find(flag.name); entry != table.end()) {
      entry->second(Field(value));
      if (stockOnly.contains(flag.name) && settings.policy() != estimator::Policy::kStock) {
        warnings.add(fmt::format("the autoscaler flag {} has no effect under the policy {}",
                                 value.source, nameOf(settings.policy())));
      }
    } else if (!changesNothing(flag.name, flag.value.text())) {
      warnings.add(
          fmt::format("the autoscaler flag {}{}{} is not modelled, and is ignored{}", value.source,
                      flag.value.isNull() ? "" : "=", flag.value.text(),
                      closestTo(flag.name, names) ? "; " + suggest(flag.name, names) : ""));
    }
  }
}

}  // namespace gpuscale::autoscaler
