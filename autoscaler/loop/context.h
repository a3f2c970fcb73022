#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "autoscaler/cluster_state.h"
#include "autoscaler/loop/pacer.h"
#include "autoscaler/loop/topic.h"
#include "autoscaler/settings.h"
#include "autoscaler/totals.h"
#include "provider/provider.h"

namespace gpuscale::autoscaler {

/// What the parts of the loop share. The Loop that holds it outlives them.
struct Context {
  struct Instance {
    provider::Pool* pool = nullptr;  ///< Null for a node of no group.
    std::int64_t number = 0;
  };

  kwok::Clock* clock;
  kwok::Cluster* cluster;
  provider::Provider* provider;
  Settings settings;
  Narrator narrator;  ///< May be empty.
  Warnings warnings;
  ClusterState state;
  Pacer pacer;
  Time lastTurnedDown;  ///< When a pod last became unschedulable.
  absl::flat_hash_map<const kube::Node*, Instance> instances;  ///< Of the nodes in `state`.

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
    const auto known = instances.find(&node);
    const auto [pool, number] = known != instances.end() ? known->second : instanceOf(node);
    return pool != nullptr && pool->wants(number) ? pool : nullptr;
  }

  void onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
    instances.erase(before.get());
    if (after) instances[after.get()] = instanceOf(*after);
  }

  [[nodiscard]] Instance instanceOf(const kube::Node& node) const {
    const auto id = provider::parseProviderId(node.providerId);
    return id && kwok::isFake(node) ? Instance{provider->find(id->group), id->number} : Instance();
  }
};

}  // namespace gpuscale::autoscaler
