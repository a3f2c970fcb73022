#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/warnings.h"
#include "estimator/policy.h"
#include "estimator/stock/options.h"
#include "provider/groups/node_groups.h"
#include "utilization/planner.h"

/// The decisions of an autoscaler: as a loop over a cluster, and for files.
namespace gpuscale::autoscaler {

inline constexpr const char* kDefaultConfigNamespace = "kube-system";

/// One of --cores-total, --memory-total and --gpu-total.
struct TotalLimit {
  std::string flag;      ///< As it was given: "--cores-total=0:64".
  std::string resource;  ///< cpu or memory. Empty for GPUs.
  std::string gpuType;
  std::int64_t min = 0;  ///< Both in millicores, bytes or GPUs.
  std::int64_t max = 0;
};

struct ScaleUpSettings {
  std::vector<estimator::ExpanderKind> expanders = {estimator::ExpanderKind::kLeastWaste};
  estimator::Balancing balancing;
  std::int64_t maxNodesPerScaleUp = 1000;
  std::int64_t maxNodesTotal = 0;  ///< 0 is no limit.
  Duration newPodDelay{};
  bool waitsForMorePods = true;  ///< 2 s, or 30 s for GPU pods. Bypassing a scheduler turns it off.
  bool enforcesMinSize = false;
  Duration initialBackoff = std::chrono::minutes(5);
  Duration maxBackoff = std::chrono::minutes(30);
  Duration backoffReset = std::chrono::hours(3);
};

struct ScaleDownSettings {
  bool enabled = true;
  Duration delayAfterAdd = std::chrono::minutes(10);
  Duration delayAfterDelete{};
  Duration delayAfterFailure = std::chrono::minutes(3);
  std::int64_t maxDrainParallelism = 1;
  std::int64_t maxSoftTaintsPerLoop = 10;
  bool cordons = true;
  Duration delayAfterTaint = std::chrono::seconds(5);
  Duration maxEvictionTime = std::chrono::minutes(2);
  std::int64_t maxGracefulTerminationSeconds = 600;
};

struct HealthSettings {
  Duration maxStartupTime = std::chrono::minutes(15);
  Duration maxProvisionTime = std::chrono::minutes(15);
  std::int64_t okUnreadyCount = 3;
  double maxUnreadyPercent = 45;
  /// From 1.36 a scale-up that times out is taken back, and nodes count as on their way only while
  /// their scale-up has not failed.
  bool givesUpFailedScaleUps = true;

  /// So many unready nodes among `all` make a group or the cluster unhealthy.
  [[nodiscard]] bool areTooMany(std::int64_t unready, std::int64_t all) const {
    return unready > okUnreadyCount &&
           static_cast<double>(unready) > static_cast<double>(all) * maxUnreadyPercent / 100;
  }
};

/// cluster-autoscaler's flags, with the defaults of release 1.36.
struct Settings {
  bool frequentLoops = true;
  std::int64_t expendablePriorityCutoff = -10;
  std::optional<std::string> configNamespace;  ///< --namespace, where the priorities are.
  std::vector<TotalLimit> totals;              ///< Only those that were given.
  bool zeroTotalIsNoLimit = false;
  bool knowsOtherVendors = true;  ///< That a GPU may be AMD's or Intel's.
  ScaleUpSettings scaleUp;
  ScaleDownSettings scaleDown;
  HealthSettings health;
  utilization::GroupRules groupDefaults;
  utilization::PlannerOptions planner;

  [[nodiscard]] estimator::Policy policy() const { return planner.rules.policy; }

  /// True if decisions depend on the priority expander's ConfigMap.
  [[nodiscard]] bool readsPriorities() const;
  /// `resource` is one that gpu::autoscalerGpuIn() gives.
  [[nodiscard]] bool knowsGpu(std::string_view resource) const {
    return knowsOtherVendors || resource == kube::kNvidiaGpu || resource == "microsoft.com/directx";
  }

  /// The defaults, with the group's overrides.
  [[nodiscard]] utilization::GroupRules rulesFor(const provider::NodeGroup& group) const;

  [[nodiscard]] Duration provisionTimeOf(const provider::NodeGroup& group) const {
    return group.autoscaling.maxNodeProvisionTime.value_or(health.maxProvisionTime);
  }

  /// The planner's options, with what the file says of GPUs.
  [[nodiscard]] utilization::PlannerOptions plannerFor(const provider::NodeGroups& groups) const;

  /// How many more nodes a cluster of `nodes` may have.
  [[nodiscard]] std::int64_t roomInCluster(std::int64_t nodes) const;
};

inline constexpr const char* kLatestVersion = "1.36";

/// The defaults of one release: "1.34", "1.35" or "1.36", with any patch number. Throws InputError.
Settings defaultsOf(std::string_view version);

struct Flag {
  std::string name;
  Value value;  ///< Null for a bare flag.
};

/// "--a=1", "--a 1", and "--a" followed by "1" are all one flag. Throws InputError.
std::vector<Flag> parseFlags(std::span<const std::string> arguments);

/// Applies flags as cluster-autoscaler takes them. One that could change a decision and is not
/// modelled gets a warning that names it. Throws InputError for a bad value.
void applyFlags(std::span<const std::string> flags, Settings& settings, Warnings& warnings);

/// Warns of what in `groups` a real autoscaler would act on, and these decisions do not, of groups
/// that boot too slowly to be of use, and of GPUs that a --gpu-total misses.
void warnOfUnmodelled(const provider::NodeGroups& groups, const Settings& settings,
                      Warnings& warnings);

}  // namespace gpuscale::autoscaler
