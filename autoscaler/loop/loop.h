#pragma once

#include <cstdint>

#include "autoscaler/loop/scale_down.h"
#include "autoscaler/loop/scale_up.h"

namespace gpuscale::autoscaler {

struct LoopOptions {
  Settings settings;
  std::uint64_t seed = 1;
  Narrator narrator;

  /// Runs at every tick, and not only after an event or at a deadline. The decisions are the same;
  /// on a real cluster it also retries the writes that failed.
  bool runsWhenIdle = false;

  Warnings::Sink warn;  ///< Hears once of each trap, such as a bad priority ConfigMap.
};

/// An autoscaler over a Provider, with cluster-autoscaler's order of work, timers and defaults. It
/// is the same object in the daemon and in a simulation.
class Loop {
 public:
  /// Starts its watches.
  Loop(kwok::Clock& clock, kwok::Cluster& cluster, provider::Provider& provider,
       LoopOptions options);

  /// Call it once the provider has started.
  void start() { context_.pacer.start(); }

  /// Why each group does not grow for `pod`. A group that could is left out.
  estimator::Reasons explainPending(const kube::Pod& pod);

  KeptNodes explainKept() { return scaleDown_.explain(context_.clock->now()); }

  /// How many scale-ups and removals it has begun.
  [[nodiscard]] std::int64_t actions() const { return scaleUp_.count() + scaleDown_.count(); }

  /// How often a group has failed it.
  [[nodiscard]] std::int64_t failures() const { return provisioning_.failures(); }

 private:
  void onEvent(const kube::ObjectPtr& before, const kube::ObjectPtr& after);
  void runOnce();

  Context context_;
  bool runsWhenIdle_;
  bool wasHealthy_ = true;
  std::int64_t clusterSize_ = 0;
  Readiness readiness_;
  Provisioning provisioning_;
  ScaleUp scaleUp_;
  ScaleDown scaleDown_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::autoscaler
