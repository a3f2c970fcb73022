#include "simulator/live/live.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/offline/survey.h"
#include "base/error.h"
#include "base/log.h"
#include "kube/codec/codec.h"
#include "kwok/api/api_cluster.h"
#include "simulator/live/api_stage.h"
#include "simulator/live/autoscaler_events.h"
#include "simulator/live/live_cloud.h"
#include "simulator/scenario/player.h"

namespace gpuscale::simulator {
namespace {

using namespace std::chrono_literals;
using kube::Kind;

/// After so long with no change, none of the autoscaler's timers can still be running.
Duration quietTimeOf(const Scenario& scenario) {
  const autoscaler::Settings& settings = scenario.settings;
  Duration slowest{};
  for (const provider::NodeGroup& group : scenario.groups.groups) {
    const Duration failing = settings.provisionTimeOf(group) + settings.scaleUp.initialBackoff;
    slowest = std::max({slowest, group.boot.delay + group.boot.gpuDelay,
                        settings.rulesFor(group).unneededTime + settings.planner.recheckTimeout,
                        group.faults.empty() ? Duration() : failing});
  }
  return std::max(slowest, settings.scaleDown.delayAfterAdd) + settings.scaleUp.newPodDelay +
         (settings.scaleUp.waitsForMorePods ? 30s : 0s) + (3 * settings.planner.scanInterval) + 5s;
}

std::string schedulersReason(const kube::Pod& pod) {
  const kube::Condition* scheduled = kube::findCondition(pod.conditions, "PodScheduled");
  return scheduled != nullptr ? scheduled->message : "";
}

class LiveRun {
 public:
  LiveRun(const Scenario& scenario, const LiveOptions& options, Warnings& warnings)
      : scenario_(&scenario),
        options_(&options),
        warnings_(&warnings),
        waiter_(clock_),
        cluster_(kwok::connectToApiServer(clock_, options.api, nullptr)),
        stage_(clock_, waiter_, options.api, scenario),
        cloud_(clock_, *cluster_, waiter_, scenario, options) {}

  Result play() {
    cloud_.claimGroups();
    stage_.prepare(*warnings_);
    cloud_.awaitAutoscaler();
    log::info("playing " + scenario_->name);
    const Time start = clock_.now();
    Witness& witness = witness_.emplace(clock_, *cluster_, *scenario_, options_->telling,
                                        Recorder::Scope::kOwnPods, schedulersReason);
    cloud_.begin(witness, *warnings_);
    const AutoscalerEvents events(clock_, *cluster_, witness.narrator());
    const bool isDone = playSteps(start, witness);
    Result result =
        witness.finish(clock_.now(), !isDone,
                       cloud_.loop() != nullptr ? cloud_.loop()->explainKept() : surveyNodes(),
                       [&](const kube::Pod& pod) { return explain(pod, events); });
    result.isLive = true;
    return result;
  }

  /// It says what is left, if it fails.
  void cleanUp() {
    waiter_.ignoreSignal();
    try {
      cloud_.close();
      stage_.removeAll();
      const auto isClear = [this] { return cloud_.sweep() && stage_.isClear() && !hasOwnPods(); };
      if (!waiter_.until(isClear, 2min)) throw SystemError("it took over 2m");
    } catch (const SystemError& error) {
      warnings_->add(fmt::format("could not clean up: {}; what is left has the label {} or {}",
                                 error.what(), kScenarioLabel, kwok::kFakeLabel));
    }
  }

 private:
  /// False if the duration is over before the last step.
  bool playSteps(Time start, const Witness& witness) {
    const Player player(clock_, stage_, *scenario_);
    const Duration quietTime = quietTimeOf(*scenario_);
    Time lastChange = start + lastFaultEdgeOf(scenario_->groups);
    const kwok::Lifetime playing;
    const auto note = [&] { lastChange = std::max(lastChange, clock_.now()); };
    kwok::watch<kube::Node>(
        *cluster_, Kind::kNode, playing, [&](const auto& before, const auto& after) {
          if (cloud_.isOurs(after ? *after : *before) &&
              (!before || !after || before->taints.size() != after->taints.size()))
            note();
        });
    kwok::watch<kube::Pod>(*cluster_, Kind::kPod, playing,
                           [&](const auto& before, const auto& after) {
                             if (witness.recorder().counts(after ? *after : *before)) note();
                           });
    const auto isOver = [&] {
      witness.reportProgress();
      return stage_.checkIdle() && !scenario_->duration && player.isDone() &&
             witness.recorder().podsToEnd() == 0 &&
             clock_.now() > std::max(lastChange, player.lastPlayed()) + quietTime;
    };
    waiter_.until(isOver, scenario_->duration.value_or(kLongestDuration) - (clock_.now() - start));
    return player.isDone();
  }

  estimator::Reasons explain(const kube::Pod& pod, const AutoscalerEvents& events) {
    estimator::Reasons reasons;
    if (autoscaler::Loop* loop = cloud_.loop()) reasons = loop->explainPending(pod);
    if (std::string why = events.refusalOf(pod); !why.empty())
      reasons.emplace_back("(autoscaler)", std::move(why));
    if (std::string why = schedulersReason(pod); !why.empty())
      reasons.emplace_back("(scheduler)", std::move(why));
    return reasons;
  }

  /// The real autoscaler does not say why it keeps a node, so this is what `utilization` says.
  autoscaler::KeptNodes surveyNodes() {
    std::vector kinds = {Kind::kNode, Kind::kPod, Kind::kPodDisruptionBudget};
    std::ranges::copy(kube::kWorkloadKinds, std::back_inserter(kinds));
    if (scenario_->groups.hasDraDevices())
      std::ranges::copy(kube::kDeviceKinds, std::back_inserter(kinds));
    kube::Manifests objects;
    std::set<std::string> ours;
    for (const Kind kind : kinds) {
      for (const kube::ObjectPtr& object : waiter_.list(*cluster_, kind)) {
        objects.push_back(kube::clone(*object));
        if (kind == Kind::kNode && cloud_.isOurs(*kube::as<kube::Node>(object)))
          ours.insert(object->meta.name);
      }
      if (ours.empty()) return {};
    }
    Warnings ofOtherPeoplesObjects;
    const autoscaler::Survey survey = autoscaler::survey(
        scenario_->groups, std::move(objects), scenario_->settings, ofOtherPeoplesObjects);
    autoscaler::KeptNodes kept;
    for (const std::string& name : ours) {
      kept[name] = survey.nodes.at(name).blockers;
      if (kept[name].empty())
        kept[name] = {{"Waiting", name, "it could go, and the autoscaler has not removed it yet"}};
    }
    return kept;
  }

  bool hasOwnPods() {
    return witness_ &&
           std::ranges::any_of(waiter_.list(*cluster_, Kind::kPod), [](const kube::ObjectPtr& pod) {
             return pod->meta.labels.contains(kScenarioLabel);
           });
  }

  const Scenario* scenario_;
  const LiveOptions* options_;
  Warnings* warnings_;
  kwok::RealClock clock_;
  Waiter waiter_;
  std::unique_ptr<kwok::Cluster> cluster_;
  ApiStage stage_;
  std::optional<Witness> witness_;
  LiveCloud cloud_;
};

}  // namespace

Result playLive(const Scenario& scenario, const LiveOptions& options, Warnings& warnings) {
  if (scenario.settings.policy() != estimator::Policy::kStock && !options.autoscales) {
    throw InputError(
        "a live run under the policy best needs --autoscale, as cluster-autoscaler decides "
        "otherwise");
  }
  LiveRun run(scenario, options, warnings);
  Result result;
  try {
    result = run.play();
  } catch (...) {
    run.cleanUp();
    throw;
  }
  run.cleanUp();
  return result;
}

}  // namespace gpuscale::simulator
