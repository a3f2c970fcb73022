#include "simulator/live/autoscaler_events.h"

namespace gpuscale::simulator {
namespace {

using autoscaler::Topic;

Topic topicOf(const kube::Event& event) {
  if (event.reason == "NotTriggerScaleUp") return Topic::kRefusal;
  if (event.reason == "ScaleDownFailed") return Topic::kKept;
  if (event.type == "Warning") return Topic::kTrouble;
  if (event.reason.starts_with("ScaleDown")) return Topic::kScaleDown;
  return event.reason == "TriggeredScaleUp" || event.reason == "ScaledUpGroup" ? Topic::kScaleUp
                                                                               : Topic::kTrouble;
}

}  // namespace

AutoscalerEvents::AutoscalerEvents(kwok::Clock& clock, kwok::Cluster& cluster,
                                   autoscaler::Narrator narrator)
    : since_(std::chrono::floor<std::chrono::seconds>(clock.now())),
      narrator_(std::move(narrator)) {
  using EventPtr = std::shared_ptr<const kube::Event>;
  kwok::watch<kube::Event>(
      cluster, kube::Kind::kEvent, lifetime_,
      [this](const EventPtr& /*before*/, const EventPtr& after) {
        if (after && after->component == "cluster-autoscaler" && after->happened >= since_)
          onEvent(*after);
      });
}

std::string AutoscalerEvents::refusalOf(const kube::Pod& pod) const {
  const auto found = refusals_.find(pod.meta.uid);
  return found == refusals_.end() ? "" : found->second;
}

void AutoscalerEvents::onEvent(const kube::Event& event) {
  const Topic topic = topicOf(event);
  if (topic == Topic::kRefusal) refusals_[event.about.uid] = event.message;
  const std::string line =
      event.about.kind == "ConfigMap" ? event.message : event.about.name + ": " + event.message;
  // It says the same of each pod of a workload.
  const std::string& gist = event.about.kind == "Pod" ? event.message : line;
  if (std::exchange(lastTold_[event.reason], gist) != gist && narrator_) narrator_(topic, line);
}

}  // namespace gpuscale::simulator
