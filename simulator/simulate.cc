#include "simulator/simulate.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/loop/loop.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/kubelet/pod_runner.h"
#include "simulator/control_plane/budgets.h"
#include "simulator/control_plane/daemon_sets.h"
#include "simulator/control_plane/memory_stage.h"
#include "simulator/control_plane/scheduling.h"
#include "simulator/control_plane/volcano_jobs.h"
#include "simulator/control_plane/volcano_queue.h"
#include "simulator/control_plane/volumes.h"
#include "simulator/control_plane/workloads.h"
#include "simulator/scenario/player.h"

namespace gpuscale::simulator {
namespace {

constexpr Time kStart = kwok::VirtualClock::kStart;

provider::NodeGroups asInProduction(provider::NodeGroups groups) {
  groups.kwokTaint = false;
  return groups;
}

/// The daemon's parts, the stand-ins for the rest of a cluster, and the two ends of a scenario.
class World {
 public:
  World(const Scenario& scenario, const SimulateOptions& options, Warnings& warnings)
      : cluster_(clock_),
        witness_(clock_, cluster_, scenario, options.telling, Recorder::Scope::kAllPods,
                 [this](const kube::Pod& pod) { return scheduling_.explain(pod); }),
        kubelet_(clock_, cluster_, {.jobRunTime = std::nullopt, .onAllNodes = true}),
        workloads_(clock_, cluster_),
        daemonSets_(clock_, cluster_),
        volcanoJobs_(clock_, cluster_),
        volcanoQueue_(clock_, cluster_, scenario.schedulers.named(kube::kVolcanoScheduler).enqueue),
        volumes_(cluster_),
        budgets_(clock_, cluster_),
        scheduling_(clock_, cluster_, Random(scenario.seed, "scheduler"), scenario.schedulers),
        provider_(clock_, cluster_, asInProduction(scenario.groups),
                  {.seed = scenario.seed,
                   .observer = witness_.observer(),
                   .adopts = true,
                   .isDurable = false}),
        loop_(clock_, cluster_, provider_,
              {scenario.settings, scenario.seed, witness_.narrator(), options.runsWhenIdle,
               [&warnings](const std::string& message) { warnings.add(message); }}),
        stage_(cluster_),
        player_(clock_, stage_, scenario),
        lastFaultEdge_(kStart + lastFaultEdgeOf(scenario.groups)) {
    stage_.restore(scenario.cluster, scenario.groups);
    provider_.start([this](const kwok::Status& /*cannotFail*/) { loop_.start(); });
  }

  Time runFor(Duration duration) {
    const Time end = clock_.now() + duration;
    while (step(end)) {
    }
    clock_.runFor(end - clock_.now());
    return end;
  }

  /// Returns the time of the last change. An autoscaler can undo its own work for ever, as when the
  /// scheduler does not put a drained node's pods where it had found room, and it never tires of a
  /// fault that never ends. Such a run is cut short.
  Time runUntilSettled(Warnings& warnings) {
    constexpr std::int64_t kMostFailures = 50;
    Time progress;
    std::int64_t actionsAtProgress = 0;
    std::int64_t failuresAtProgress = 0;
    while (step(Time::max())) {
      const Time latest = std::max({player_.lastPlayed(), witness_.recorder().lastCompletion(),
                                    std::min(lastFaultEdge_, clock_.now())});
      if (std::exchange(progress, latest) < latest) {
        actionsAtProgress = loop_.actions();
        failuresAtProgress = loop_.failures();
      }
      // Winding down takes one action for each node.
      const bool churns =
          loop_.actions() - actionsAtProgress > 1000 + (3 * witness_.recorder().peakNodes());
      const bool keepsFailing = loop_.failures() - failuresAtProgress > kMostFailures;
      if (!player_.isDone() || (!churns && !keepsFailing)) continue;
      warnings.add(fmt::format(
          "the run was cut short at {}: {}, and no pod ends; give the scenario a duration",
          formatDuration(clock_.now() - kStart),
          churns ? "the autoscaler keeps adding and removing nodes" : "scale-ups keep failing"));
      return runFor({});
    }
    return std::max(cluster_.lastChange(), player_.lastPlayed());
  }

  Result resultAt(Time end) {
    return witness_.finish(end, !player_.isDone(), loop_.explainKept(),
                           std::bind_front(&World::explainPending, this));
  }

 private:
  bool step(Time limit) {
    if (++steps_ % 16384 == 0) witness_.reportProgress();
    return clock_.step(limit);
  }

  estimator::Reasons explainPending(const kube::Pod& pod) {
    estimator::Reasons reasons = loop_.explainPending(pod);
    if (std::string hold = volcanoQueue_.explain(pod); !hold.empty()) {
      reasons.emplace(reasons.begin(), "(volcano)", std::move(hold));
    } else if (reasons.size() < provider_.pools().size()) {
      // If the autoscaler has nothing against some group, the scheduler sees what it does not.
      if (std::string why = scheduling_.explain(pod); !why.empty())
        reasons.emplace_back("(scheduler)", std::move(why));
    }
    return reasons;
  }

  kwok::VirtualClock clock_;
  kwok::MemoryCluster cluster_;
  Witness witness_;
  kwok::PodRunner kubelet_;
  WorkloadController workloads_;
  DaemonSetController daemonSets_;
  VolcanoJobController volcanoJobs_;
  VolcanoQueue volcanoQueue_;
  VolumeController volumes_;
  BudgetController budgets_;
  Scheduling scheduling_;
  provider::Provider provider_;
  autoscaler::Loop loop_;
  MemoryStage stage_;
  Player player_;
  Time lastFaultEdge_;
  std::uint64_t steps_ = 0;
};

}  // namespace

Result simulate(const Scenario& scenario, Warnings& warnings, const SimulateOptions& options) {
  World world(scenario, options, warnings);
  return world.resultAt(scenario.duration ? world.runFor(*scenario.duration)
                                          : world.runUntilSettled(warnings));
}

}  // namespace gpuscale::simulator
