#include "simulator/simulate.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/loop/loop.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/kubelet/pod_runner.h"
#include "simulator/control_plane/budgets.h"
#include "simulator/control_plane/daemon_sets.h"
#include "simulator/control_plane/scheduling.h"
#include "simulator/control_plane/volcano_jobs.h"
#include "simulator/control_plane/volcano_queue.h"
#include "simulator/control_plane/volumes.h"
#include "simulator/control_plane/workloads.h"
#include "simulator/result/recorder.h"
#include "simulator/scenario/player.h"

namespace gpuscale::simulator {
namespace {

constexpr Time kStart = kwok::VirtualClock::kStart;

provider::NodeGroups asInProduction(provider::NodeGroups groups) {
  groups.kwokTaint = false;
  return groups;
}

provider::ProviderOptions providerOptions(const Scenario& scenario, const SimulateOptions& options,
                                          const kwok::Clock& clock) {
  provider::ProviderOptions cloud{.seed = scenario.seed};
  if (!options.narrator) return cloud;
  cloud.observer.onStrike = [&](const provider::Strike& strike) {
    options.narrator(clock.now() - kStart, describe(strike));
  };
  return cloud;
}

autoscaler::LoopOptions loopOptions(const Scenario& scenario, const SimulateOptions& options,
                                    const kwok::Clock& clock, Warnings& warnings) {
  autoscaler::LoopOptions loop{scenario.settings, scenario.seed, {}, options.runsWhenIdle};
  loop.warn = [&warnings](const std::string& message) { warnings.add(message); };
  if (options.narrator) {
    loop.narrator = [&](const std::string& line) { options.narrator(clock.now() - kStart, line); };
  }
  return loop;
}

/// The daemon's parts, the stand-ins for the rest of a cluster, and the two ends of a scenario.
class World {
 public:
  World(const Scenario& scenario, const SimulateOptions& options, Warnings& warnings)
      : cluster_(clock_),
        recorder_(clock_, cluster_, scenario.groups),
        kubelet_(clock_, cluster_, {.jobRunTime = std::nullopt, .onAllNodes = true}),
        workloads_(clock_, cluster_),
        daemonSets_(clock_, cluster_),
        volcanoJobs_(clock_, cluster_),
        volcanoQueue_(clock_, cluster_, scenario.schedulers.named(kube::kVolcanoScheduler).enqueue),
        volumes_(cluster_),
        budgets_(clock_, cluster_),
        scheduling_(clock_, cluster_, Random(scenario.seed, "scheduler"), scenario.schedulers),
        provider_(clock_, cluster_, asInProduction(scenario.groups),
                  providerOptions(scenario, options, clock_)),
        loop_(clock_, cluster_, provider_, loopOptions(scenario, options, clock_, warnings)),
        player_(clock_, cluster_, scenario) {
    provider_.start([this](const kwok::Status& /*cannotFail*/) { loop_.start(); });
    for (const provider::NodeGroup& group : scenario.groups.groups) {
      for (const provider::Fault& fault : group.faults)
        lastFaultEdge_ = std::max(lastFaultEdge_, kStart + fault.from.value_or(Duration()) +
                                                      fault.length.value_or(Duration()));
    }
  }

  Time runFor(Duration duration) {
    clock_.runFor(duration);
    return clock_.now();
  }

  /// Returns the time of the last change. An autoscaler can undo its own work for ever, as when the
  /// scheduler does not put a drained node's pods where it had found room, and it never tires of a
  /// fault that never ends. Such a run is cut short.
  Time runUntilSettled(Warnings& warnings) {
    constexpr std::int64_t kMostFailures = 50;
    Time progress;
    std::int64_t actionsAtProgress = 0;
    std::int64_t failuresAtProgress = 0;
    while (clock_.step()) {
      const Time latest = std::max({player_.lastPlayed(), recorder_.lastCompletion(),
                                    std::min(lastFaultEdge_, clock_.now())});
      if (std::exchange(progress, latest) < latest) {
        actionsAtProgress = loop_.actions();
        failuresAtProgress = loop_.failures();
      }
      // Winding down takes one action for each node.
      const bool churns = loop_.actions() - actionsAtProgress > 1000 + (3 * recorder_.peakNodes());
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
    Result result = recorder_.finish(end, std::bind_front(&World::explainPending, this));
    result.kept = loop_.explainKept();
    return result;
  }

 private:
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
  Recorder recorder_;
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
  Player player_;
  Time lastFaultEdge_;  // When the last fault starts or ends.
};

}  // namespace

Result simulate(const Scenario& scenario, Warnings& warnings, const SimulateOptions& options) {
  World world(scenario, options, warnings);
  Result result = world.resultAt(scenario.duration ? world.runFor(*scenario.duration)
                                                   : world.runUntilSettled(warnings));
  result.policy = scenario.settings.policy();
  return result;
}

}  // namespace gpuscale::simulator
