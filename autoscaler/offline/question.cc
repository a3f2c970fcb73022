#include "autoscaler/offline/question.h"

#include <algorithm>
#include <map>

#include "autoscaler/errand_builder.h"
#include "autoscaler/offline/dump.h"
#include "autoscaler/totals.h"

namespace gpuscale::autoscaler {
namespace {

using estimator::NodeState;

/// A DaemonSet that is about to be applied takes room on the existing nodes too.
void addMissingDaemonSetPods(ClusterState& state) {
  for (const NodeState& node : state.snapshot().nodes()) {
    if (!node.node) continue;
    for (const kube::PodPtr& pod : state.daemonSetPodsFor(*node.node)) {
      const bool isThere = std::ranges::any_of(node.residents, [&](const auto& resident) {
        return kube::controllerIdOf(*resident.pod) == kube::controllerIdOf(*pod);
      });
      if (!isThere) state.apply(nullptr, pod);
    }
  }
}

std::vector<estimator::Offer> offersOf(const provider::NodeGroups& groups, ClusterState& state) {
  std::map<const provider::NodeGroup*, std::int64_t> sizes;
  for (const NodeState& node : state.snapshot().nodes()) {
    if (node.node) ++sizes[groups.claimantOf(*node.node)];
  }
  std::vector<estimator::Offer> offers;
  offers.reserve(groups.groups.size());
  for (const provider::NodeGroup& group : groups.groups) {
    const kube::NodePtr node = group.makeTemplate({.kwokTaint = false});
    const auto slices =
        group.makeDevices({}, gpu::NodeDevices::Uuids::kShared).slicesFor(node->meta.name);
    offers.push_back(state.offerOf(groups, group, node,
                                   std::vector<kube::SlicePtr>(slices.begin(), slices.end()),
                                   sizes[&group]));
  }
  return offers;
}

}  // namespace

Question pose(const provider::NodeGroups& groups, kube::Manifests objects, const Settings& settings,
              ClusterState& state, Warnings& warnings) {
  kwok::removeKwokTaint(objects);
  loadDump(groups, objects, state, warnings);
  warnOfUnseenOverhead(objects, settings.policy(), warnings);
  addMissingDaemonSetPods(state);
  estimator::Snapshot& snapshot = state.snapshot();
  Question question{findNeeds(objects, state, warnings)};
  estimator::Errand& errand = question.errand;
  errand.offers = offersOf(groups, state);
  errand.limits = Totals(settings, groups, snapshot).limitsFor(errand.offers, snapshot.nodeCount());
  ErrandBuilder builder;
  for (const Need& need : question.needs)
    question.demandOf.push_back(
        builder.add({snapshot.shapeOf(*need.sample), need.count}, need.role));
  question.muster = std::move(builder).finish(state.gangs(), errand);
  if (settings.policy() == estimator::Policy::kBest) warnOfUnpriced(errand, warnings);
  return question;
}

}  // namespace gpuscale::autoscaler
