#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "autoscaler/loop/scale_down.h"
#include "base/document/value.h"

namespace gpuscale::simulator {

/// DaemonSets' pods are not counted, nor those that ran before time zero. The replacement of an
/// evicted pod is one more pod, and one that is lost with its node counts as evicted. A Volcano
/// Job's pods count from its submission, made or not.
struct PodCounts {
  std::int64_t total = 0;
  std::int64_t scheduled = 0;
  std::int64_t evicted = 0;

  /// The pods that never ran.
  [[nodiscard]] std::int64_t unscheduled() const { return total - scheduled; }
};

/// By nearest rank. A wait runs from a pod's creation to its start, its deletion or the run's end.
struct Waits {
  Duration p50{};
  Duration p95{};
  Duration p99{};
  Duration max{};
};

struct WorkloadResult {
  PodCounts pods;
  Waits waits;
};

/// A node counts, and costs, for as long as its Node object exists.
struct GroupResult {
  std::string name;
  std::int64_t peak = 0;
  std::int64_t final = 0;
  double nodeHours = 0;
  std::optional<double> cost;
};

/// Pods that were still waiting at the end.
struct PendingResult {
  std::string workload;
  std::int64_t count = 0;
  estimator::Reasons reasons;
};

struct Result {
  estimator::Policy policy = estimator::Policy::kStock;
  Duration simulated{};
  std::optional<double> cost;  ///< Empty if a group that had nodes has no price.
  WorkloadResult overall;
  double gpuHoursProvisioned = 0;
  double gpuHoursAllocated = 0;
  std::vector<GroupResult> groups;
  std::map<std::string, WorkloadResult> workloads;
  std::vector<PendingResult> pending;
  autoscaler::KeptNodes kept;  ///< The groups' nodes at the end, and why each is still there.
};

Value toValue(const Result& result);
std::string toText(const Result& result);

}  // namespace gpuscale::simulator
