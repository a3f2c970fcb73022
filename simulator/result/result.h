#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "autoscaler/loop/scale_down.h"
#include "simulator/result/headline.h"
#include "simulator/result/level.h"
#include "simulator/result/timeline.h"
#include "simulator/verdict/outcome.h"

namespace gpuscale::simulator {

/// DaemonSets' pods are not counted, and those that ran before time zero only in `evicted`. The
/// replacement of an evicted pod is one more pod, and one that is lost with its node counts as
/// evicted. A Volcano Job's pods count from its submission, made or not.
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
  Series nodes;
};

/// Pods that were still waiting at the end.
struct PendingResult {
  std::string workload;
  std::int64_t count = 0;
  estimator::Reasons reasons;
};

/// How many waits were at most `upTo`, and longer than those of the bin before.
struct WaitBin {
  Duration upTo{};
  std::int64_t pods = 0;
};

/// What happened to one pod.
struct Story {
  std::string pod;
  std::string workload;
  std::int64_t among = 1;  ///< The pods that the name fitted. This one waited longest.
  std::vector<std::pair<Duration, std::string>> events;
};

struct Result {
  std::string scenario;  ///< Its file.
  bool isLive = false;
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
  /// It ended before its last step, or while pods or nodes were still to end.
  bool goesOn = false;

  Series nodes;  ///< Of all groups.
  Series pendingPods;
  Series gpusProvisioned;
  Series gpusAllocated;
  std::vector<WaitBin> waitBins;
  Timeline timeline;  ///< If it was asked for, as is the next.
  std::optional<Story> story;

  std::vector<Outcome> expectations;
  std::optional<Headline> baseline;
};

/// The JSON that docs/scenarios.md describes. It has no series and no timeline.
Value toValue(const Result& result);

/// The start of that JSON, up to `groups`: the part that does not grow with pods and nodes.
Value totalsOf(const Result& result);

Headline headlineOf(const Result& result);

}  // namespace gpuscale::simulator
