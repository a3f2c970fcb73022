#pragma once

#include <string>

#include "autoscaler/cluster_state.h"
#include "autoscaler/loop/pacer.h"
#include "autoscaler/loop/topic.h"
#include "autoscaler/settings.h"
#include "autoscaler/totals.h"
#include "provider/provider.h"

namespace gpuscale::autoscaler {

/// What the parts of the loop share. The Loop that holds it outlives them.
struct Context {
  kwok::Clock* clock;
  kwok::Cluster* cluster;
  provider::Provider* provider;
  Settings settings;
  Narrator narrator;  ///< May be empty.
  Warnings warnings;
  ClusterState state;
  Pacer pacer;
  Time lastTurnedDown;  ///< When a pod last became unschedulable.

  void narrate(Topic topic, const std::string& line) const {
    if (narrator) narrator(topic, line);
  }

  /// After a resize, newer autoscalers do not wait for their next tick.
  void runAgain() {
    if (settings.frequentLoops) pacer.runAtOnce();
    pacer.runAtNextTick();
  }

  estimator::Offer offerOf(const provider::Pool& pool) {
    return state.offerOf(provider->groups(), pool.group(), pool.nodeTemplate(),
                         pool.templateSlices(), pool.targetSize());
  }

  /// With each group at its target size.
  Totals totals() {
    Totals all(settings, provider->groups(), state.snapshot(),
               [this](const kube::Node& node) { return poolOf(node) == nullptr; });
    for (const provider::Pool& pool : provider->pools()) all.add(pool.group(), pool.targetSize());
    return all;
  }

  /// The pool that wants this node, or null.
  [[nodiscard]] provider::Pool* poolOf(const kube::Node& node) const {
    const auto id = provider::parseProviderId(node.providerId);
    if (!id || !kwok::isFake(node)) return nullptr;
    provider::Pool* pool = provider->find(id->group);
    return pool != nullptr && pool->wants(id->number) ? pool : nullptr;
  }
};

}  // namespace gpuscale::autoscaler
