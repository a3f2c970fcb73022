#include "simulator/result/witness.h"

#include <algorithm>

#include "simulator/scenario/player.h"

namespace gpuscale::simulator {

Witness::Witness(kwok::Clock& clock, kwok::Cluster& cluster, const Scenario& scenario,
                 const Telling& telling, Recorder::Scope scope, Biographer::WhyUnscheduled why)
    : clock_(&clock),
      scenario_(&scenario),
      telling_(&telling),
      start_(clock.now()),
      span_(likelySpanOf(scenario)),
      recorder_(clock, cluster, scenario.groups, scope) {
  if (telling.explain)
    biographer_.emplace(clock, cluster, recorder_, *telling.explain, std::move(why));
}

autoscaler::Narrator Witness::narrator() {
  if (!telling_->narrator && !telling_->keepsTimeline && !biographer_) return {};
  return [this](Topic topic, const std::string& line) {
    const Duration at = clock_->now() - start_;
    if (telling_->narrator) telling_->narrator(at, line);
    if (telling_->keepsTimeline) timeline_.add(at, topic, line);
    if (biographer_) biographer_->onDecision(topic, line);
  };
}

provider::Observer Witness::observer() {
  autoscaler::Narrator tell = narrator();
  if (!tell) return {};
  return {[tell = std::move(tell)](const provider::Strike& strike) {
    tell(Topic::kTrouble, describe(strike));
  }};
}

void Witness::reportProgress() const {
  if (telling_->progress) telling_->progress(clock_->now() - start_, span_);
}

Result Witness::finish(Time end, bool hasStepsLeft, autoscaler::KeptNodes kept,
                       const Recorder::Explain& explain) {
  Result result = recorder_.finish(end, explain);
  result.scenario = scenario_->name;
  result.policy = scenario_->settings.policy();
  result.goesOn = hasStepsLeft || recorder_.podsToEnd() > 0 ||
                  std::ranges::any_of(
                      kept, [](const auto& node) { return node.second.front().code == "Waiting"; });
  result.kept = std::move(kept);
  result.timeline = std::move(timeline_);
  if (biographer_) result.story = biographer_->finish(result, explain);
  return result;
}

}  // namespace gpuscale::simulator
