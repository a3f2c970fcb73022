#include "autoscaler/offline/survey.h"

#include <algorithm>

#include <fmt/format.h>

#include "autoscaler/offline/dump.h"
#include "autoscaler/totals.h"
#include "autoscaler/zero_or_max.h"
#include "base/error.h"

namespace gpuscale::autoscaler {
namespace {

using estimator::NodeId;
using estimator::NodeState;
using estimator::Policy;
using kube::Kind;

Time latestTimeIn(const kube::Manifests& objects) {
  Time latest;
  for (const auto& object : objects) {
    latest = std::max(latest, object->meta.created);
    if (object->kind != Kind::kNode) continue;
    for (const kube::Condition& condition : kube::as<kube::Node>(object)->conditions) {
      latest = std::max(latest, condition.lastHeartbeat);
    }
  }
  return latest;
}

/// A kind that the dump lacks altogether was most likely not asked for.
void noteMissingKinds(const kube::Manifests& objects, utilization::Guardians& guardians,
                      Warnings& warnings) {
  std::set<Kind> present;
  for (const auto& object : objects) present.insert(object->kind);
  if (!present.contains(Kind::kNode)) {
    throw InputError(
        "the files hold no Node; expected a dump, as from `kubectl get nodes,pods,pdb,"
        "rs,ds,sts,jobs,resourceslices,resourceclaims,deviceclasses -A -o json`");
  }
  if (!present.contains(Kind::kPod)) warnings.add("the files hold no Pod, so every node is empty");
  if (!present.contains(Kind::kPodDisruptionBudget)) {
    warnings.add(
        "the files hold no PodDisruptionBudget; if the cluster has any, they may keep nodes");
  }
  for (const auto& object : objects) {
    const auto id = object->kind == Kind::kPod ? kube::controllerIdOf(*object) : std::nullopt;
    if (!id || present.contains(id->kind) || !guardians.unlisted.insert(id->kind).second) continue;
    warnings.add(
        fmt::format("the files hold no {}; the controllers that pods name are assumed to exist",
                    kube::infoOf(id->kind).name));
  }
}

/// For budgets that come from a manifest, and have no status.
void workOutBudgets(const kube::Manifests& objects, utilization::Guardians& guardians) {
  for (auto& [key, budget] : guardians.budgets) {
    if (budget->disruptionsAllowed) continue;
    kube::BudgetTally tally;
    for (const auto& object : objects) {
      if (object->kind != Kind::kPod) continue;
      if (const kube::PodPtr pod = kube::as<kube::Pod>(object); budget->covers(*pod))
        tally.count(*pod, 1);
    }
    const auto counted = kube::copyOf(*budget);
    counted->disruptionsAllowed = tally.allowance(
        *budget, std::bind_front(&utilization::Guardians::findController, &guardians));
    budget = counted;
  }
}

/// All that can be said of a node without moving pods.
Survey::Node measure(const NodeState& state, const estimator::Snapshot& snapshot,
                     const utilization::GroupRules& group, const utilization::ClusterRules& rules,
                     Time now) {
  const utilization::UsageOptions options = rules.usageOptions(group, now);
  Survey::Node node{.figures = utilization::figuresOf(state, snapshot.resources(), options),
                    .pools = utilization::bestDeviceUsage(state).pools,
                    .best = utilization::usageOf(state, snapshot, options, Policy::kBest),
                    .stock = utilization::usageOf(state, snapshot, options, Policy::kStock)};
  for (const utilization::PoolUsage& pool : node.pools)
    node.figures.push_back({pool.pool.toString(), pool.share});
  const utilization::Usage& deciding = rules.policy == Policy::kStock ? node.stock : node.best;
  node.threshold = group.thresholdFor(deciding);
  node.blockers = utilization::checkEligibility(state, deciding, group, rules);
  return node;
}

/// `sizes` counts each group's nodes before any is removed.
void keepZeroOrMaxGroupsWhole(const std::map<const provider::NodeGroup*, std::int64_t>& sizes,
                              Survey& result) {
  for (const auto& [group, size] : sizes) {
    if (group == nullptr) continue;
    std::vector<Survey::Node*> removable;
    for (auto& [name, node] : result.nodes) {
      if (node.group == group->name && node.blockers.empty()) removable.push_back(&node);
    }
    if (const auto blocker = checkZeroOrMax(*group, size, std::ssize(removable), result.policy)) {
      for (Survey::Node* node : removable) node->blockers.push_back(*blocker);
    }
  }
}

}  // namespace

Survey survey(const std::optional<provider::NodeGroups>& groups, kube::Manifests objects,
              const Settings& settings, Warnings& warnings) {
  const provider::NodeGroups known = groups.value_or(provider::NodeGroups());
  warnOfUnmodelled(known, settings, warnings);
  ClusterState state(settings.expendablePriorityCutoff);
  if (settings.policy() == estimator::Policy::kStock) state.snapshot().ignoreSingleCards();
  loadDump(known, objects, state, warnings);
  noteMissingKinds(objects, state.guardians(), warnings);
  workOutBudgets(objects, state.guardians());
  const Time now = latestTimeIn(objects);
  const utilization::ClusterRules rules = settings.plannerFor(known).rules;
  estimator::Snapshot& snapshot = state.snapshot();

  const estimator::Snapshot::Fork fork(snapshot);
  equipBoundPods(snapshot, warnings);
  Survey result{.policy = settings.policy()};
  std::vector<NodeId> order;
  std::map<const provider::NodeGroup*, std::int64_t> sizes;
  for (NodeId id = 0; id < snapshot.nodes().size(); ++id) {
    if (!snapshot[id].node) continue;
    const kube::Node& node = *snapshot[id].node;
    const provider::NodeGroup* group = known.claimantOf(node);
    Survey::Node& line = result.nodes[node.meta.name] =
        measure(snapshot[id], snapshot,
                group != nullptr ? settings.rulesFor(*group) : settings.groupDefaults, rules, now);
    if (group != nullptr) {
      line.group = group->name;
    } else if (groups) {
      line.blockers.push_back({"NotAutoscaled", node.meta.name, "no group's `match` claims it"});
    } else if (const std::string* named = node.meta.annotations.find(provider::kGroupAnnotation)) {
      line.group = *named;
    }
    ++sizes[group];
    order.push_back(id);
  }

  std::ranges::sort(order, {}, [&](NodeId id) {
    return std::pair(!utilization::isEmpty(snapshot[id]),
                     std::string_view(snapshot[id].node->meta.name));
  });
  const auto sizesAtStart = sizes;
  Totals totals(settings, known, snapshot);
  utilization::Departures none(snapshot);
  utilization::RemovalTrial trial(snapshot, state.guardians(), none, rules.drain, now);
  for (const NodeId id : order) {
    const kube::Node& node = *snapshot[id].node;
    std::vector<utilization::Blocker>& blockers = result.nodes[node.meta.name].blockers;
    const provider::NodeGroup* group = known.claimantOf(node);
    if (group != nullptr && sizes[group] <= group->minSize) {
      blockers.push_back(utilization::atMinSize(group->name, group->minSize));
    }
    if (const auto minimum = totals.checkRemoval(node)) blockers.push_back(*minimum);
    utilization::Drain drain = trial.inspect(id);
    if (blockers.empty() && drain.awaited.empty()) drain = trial.tryRemoving(id).drain;
    std::ranges::move(drain.blockers, std::back_inserter(blockers));
    std::ranges::move(drain.awaited, std::back_inserter(blockers));
    if (!blockers.empty()) continue;
    --sizes[group];
    totals.remove(node);
  }
  keepZeroOrMaxGroupsWhole(sizesAtStart, result);
  return result;
}

}  // namespace gpuscale::autoscaler
