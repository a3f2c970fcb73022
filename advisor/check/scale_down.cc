#include <array>
#include <map>

#include <fmt/format.h>

#include "advisor/check/traps.h"
#include "autoscaler/zero_or_max.h"
#include "base/text.h"
#include "gpu/accelerators.h"
#include "utilization/drain.h"

namespace gpuscale::advisor {
namespace {

using kube::Kind;
using provider::NodeGroup;

void checkWholeRemoval(const NodeGroup& group, Findings& findings) {
  if (!autoscaler::isZeroOrMax(group) || group.maxSize < 2) return;
  findings.trap("ZeroOrMaxNeverShrinks", subjectOf(group),
                "over externalgrpc the autoscaler takes each node for one of another group, so it "
                "never finds a zero-or-max group removable as a whole",
                "turn zeroOrMaxNodeScaling off, or use `serve --autoscale`");
}

void checkUtilization(const Setup& setup, const NodeGroup& group, Findings& findings) {
  const bool isJudgedByGpus = gpu::autoscalerGpuIn(group.hardware.allocatable).has_value();
  if (hasCounters(group) && !isJudgedByGpus) {
    findings.note(
        "UtilizationMisread", subjectOf(group),
        setup.settings.planner.rules.stockReadsCounters
            ? "the smallest MIG instance makes its card read as full, so nodes that are "
              "mostly idle stay"
            : "each instance that could be cut counts as a device, so a full node reads as "
              "nearly idle",
        "use static MIG profiles, or `serve --autoscale`");
  } else if (!isJudgedByGpus && group.pools.empty() && setup.groups->cardsOf(group) > 0) {
    findings.note(
        "UtilizationMisread", subjectOf(group),
        "the autoscaler does not know these GPU resources, and judges a node by its cpu "
        "and memory alone",
        "have pods ask for cpu and memory in step with their GPUs, or use `serve --autoscale`");
  }

  constexpr std::array kKeys = {"scaleDownUtilizationThreshold",
                                "scaleDownGpuUtilizationThreshold"};
  const std::array given = {group.autoscaling.scaleDownUtilizationThreshold,
                            group.autoscaling.scaleDownGpuUtilizationThreshold};
  const std::size_t used = isJudgedByGpus ? 1 : 0;
  if (given.at(used) || !given.at(1 - used)) return;
  findings.note("ThresholdUnused", subjectOf(group),
                fmt::format("{} has no effect, since only a node with nvidia.com/gpu or its kin is "
                            "held to the GPU threshold, and to no other",
                            kKeys.at(1 - used)),
                fmt::format("set {} instead", kKeys.at(used)));
}

/// A pod of `object` as it would run, if that runs until someone stops it. Otherwise null.
kube::PodPtr lastingPodOf(const kube::ObjectPtr& object) {
  if (object->controller() != nullptr) return nullptr;
  if (object->kind == Kind::kPod) {
    const kube::PodPtr pod = kube::as<kube::Pod>(object);
    return pod->isActive() ? pod : nullptr;
  }
  const Kind kind = object->kind;
  if (!kube::isWorkload(kind) || kind == Kind::kJob || kind == Kind::kDaemonSet) return nullptr;
  const auto pod = kube::as<kube::Workload>(object)->makePod(object->meta.name);
  if (kind == Kind::kDeployment) pod->meta.owners.front().kind = "ReplicaSet";
  return pod;
}

void checkEvictable(const Setup& setup, const kube::PodPtr& pod, const std::string& subject,
                    Findings& findings) {
  // Its controller is taken to exist, and budgets have a check of their own.
  const utilization::Guardians guardians{
      .unlisted = {kube::kWorkloadKinds.begin(), kube::kWorkloadKinds.end()}};
  utilization::DrainOptions options = setup.settings.planner.rules.drain;
  options.skipNodesWithSystemPods = false;  // They block for an hour only.
  const estimator::NodeState node{.residents = {{pod}}};
  const utilization::Drain drain =
      planDrain(node, guardians, utilization::BudgetLedger(guardians), options, Time());
  for (const utilization::Blocker& blocker : drain.blockers) {
    findings.note("PodKeepsItsNode", subject,
                  "its node is never removed while it runs: " + blocker.message,
                  "if it may be evicted, annotate the pod "
                  "cluster-autoscaler.kubernetes.io/safe-to-evict=true");
  }
}

void checkBudget(const kube::PodDisruptionBudget& budget, std::int64_t pods, Findings& findings) {
  std::int64_t spare = 0;
  if (budget.maxUnavailable) spare = budget.maxUnavailable->roundedUp(pods);
  if (budget.minAvailable) spare = pods - budget.minAvailable->roundedUp(pods);
  if (pods == 0 || spare > 0) return;
  findings.trap(
      "BudgetAllowsNoEviction", subjectOf(kube::idOf(budget)),
      fmt::format("it spares none of its {} even when all are healthy, so their nodes are "
                  "never removed",
                  counted(pods, "pod")),
      "give it a maxUnavailable of 1 or more");
}

}  // namespace

void checkScaleDown(Setup& setup, Findings& findings) {
  if (!setup.settings.scaleDown.enabled) return;
  for (const NodeGroup& group : setup.groups->groups) {
    if (group.minSize == group.maxSize) continue;
    checkWholeRemoval(group, findings);
    checkUtilization(setup, group, findings);
  }
  const utilization::BudgetLedger budgets(setup.state.guardians());
  std::map<const kube::PodDisruptionBudget*, std::int64_t> covered;
  for (const auto& object : setup.objects) {
    const kube::PodPtr pod = lastingPodOf(object);
    if (!pod || setup.state.isExpendable(*pod->spec)) continue;
    checkEvictable(setup, pod, subjectOf(kube::idOf(*object)), findings);
    for (const auto* budget : budgets.covering(*pod))
      covered[budget] +=
          object->kind == Kind::kPod ? 1 : kube::as<kube::Workload>(object)->replicas;
  }
  for (const auto& [budget, pods] : covered) checkBudget(*budget, pods, findings);
}

}  // namespace gpuscale::advisor
