#pragma once

#include <map>
#include <string>

#include "autoscaler/loop/topic.h"
#include "kube/small_kinds.h"
#include "kwok/cluster/cluster.h"

namespace gpuscale::simulator {

/// Follows the Events in which a real cluster-autoscaler gives its decisions and reasons, from now
/// on.
class AutoscalerEvents {
 public:
  /// `narrator` may be empty.
  AutoscalerEvents(kwok::Clock& clock, kwok::Cluster& cluster, autoscaler::Narrator narrator);

  /// Why it last bought nothing for this pod. Empty if it has not said.
  [[nodiscard]] std::string refusalOf(const kube::Pod& pod) const;

 private:
  void onEvent(const kube::Event& event);

  Time since_;
  autoscaler::Narrator narrator_;
  std::map<std::string, std::string> refusals_;  // By the pod's uid.
  std::map<std::string, std::string> lastTold_;  // By the Event's reason.
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
