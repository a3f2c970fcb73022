#include "utilization/drain.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "utilization/usage.h"

namespace gpuscale::utilization {
namespace {

using kube::Kind;

constexpr const char* kSafeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict";
constexpr const char* kSafeVolumes = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";

Blocker blockedBy(const kube::Pod& pod, const char* code, std::string message) {
  return {code, pod.key().toString(), std::move(message)};
}

Blocker pinnedBy(const kube::Pod& pod, const char* code, std::string message) {
  Blocker blocker = blockedBy(pod, code, std::move(message));
  blocker.lastsWithItsPod = true;
  return blocker;
}

/// cluster-autoscaler takes any controller whose kind is called Job, such as Volcano's, for one of
/// batch/v1, and looks for it among those.
std::optional<Blocker> checkForeignJob(const kube::Pod& pod, const Guardians& guardians) {
  const kube::OwnerReference* owner = pod.controller();
  if (owner == nullptr || owner->kind != "Job" || pod.isDaemonSetPod() ||
      guardians.findController({Kind::kJob, {pod.meta.ns, owner->name}})) {
    return std::nullopt;
  }
  return blockedBy(pod, "ControllerNotFound",
                   fmt::format("its Job {} is of {}, and with "
                               "--skip-nodes-with-custom-controller-pods only batch/v1 is searched",
                               owner->name, owner->apiVersion));
}

std::optional<Blocker> checkControllerExists(const kube::Pod& pod, const Guardians& guardians,
                                             const DrainOptions& options) {
  if (!options.skipNodesWithCustomControllerPods) return std::nullopt;
  const auto id = kube::controllerIdOf(pod);
  if (!id) return checkForeignJob(pod, guardians);
  if (guardians.unlisted.contains(id->kind)) return std::nullopt;
  const auto name = [&] { return fmt::format("{} {}", kube::infoOf(id->kind).name, id->key.name); };
  const kube::WorkloadPtr controller = guardians.findController(*id);
  if (!controller) {
    return blockedBy(pod, "ControllerNotFound", fmt::format("its {} does not exist", name()));
  }
  const bool countsReplicas =
      id->kind == Kind::kReplicaSet || id->kind == Kind::kReplicationController;
  if (countsReplicas && controller->replicas < options.minReplicaCount) {
    return blockedBy(
        pod, "MinReplicasReached",
        fmt::format("its {} has {}, and --min-replica-count is {}", name(),
                    counted(controller->replicas, "replica"), options.minReplicaCount));
  }
  return std::nullopt;
}

std::optional<Blocker> checkReplaced(const kube::Pod& pod, const DrainOptions& options) {
  const kube::OwnerReference* owner = pod.controller();
  if (owner == nullptr) {
    return pinnedBy(pod, "NoController", "it has no controller, so nothing would replace it");
  }
  // cluster-autoscaler goes by the kind's name alone.
  const bool known = owner->kind == "ReplicaSet" || owner->kind == "ReplicationController" ||
                     owner->kind == "Job" || owner->kind == "StatefulSet";
  if (known || !options.skipNodesWithCustomControllerPods) return std::nullopt;
  return pinnedBy(
      pod, "CustomController",
      fmt::format("its controller is a {}, and --skip-nodes-with-custom-controller-pods "
                  "is on",
                  owner->kind));
}

std::optional<Blocker> checkSystemPod(const kube::Pod& pod, const DrainOptions& options, Time now) {
  const bool ageKnown = pod.meta.created != Time();
  const Time movableAfter = pod.meta.created + options.blockingSystemPodTimeout;
  if (ageKnown && now > movableAfter) return std::nullopt;
  Blocker blocker = blockedBy(pod, "SystemPod",
                              fmt::format("it is in kube-system, with no PodDisruptionBudget, and "
                                          "not yet {} old",
                                          formatDuration(options.blockingSystemPodTimeout)));
  if (ageKnown) blocker.until = movableAfter + Duration(1);
  return blocker;
}

std::optional<Blocker> checkLocalStorage(const kube::Pod& pod, const DrainOptions& options) {
  if (!options.skipNodesWithLocalStorage) return std::nullopt;
  const std::vector<std::string> safe = split(pod.meta.annotations.get(kSafeVolumes), ',');
  for (const std::string& volume : pod.spec->localVolumes) {
    if (std::ranges::find(safe, volume) != safe.end()) continue;
    return pinnedBy(pod, "LocalStorage",
                    fmt::format("its volume {} is on the node's disk", volume));
  }
  return std::nullopt;
}

/// The rules for a pod that carries no permission to be evicted. The first that applies decides.
std::optional<Blocker> checkEviction(const kube::Pod& pod, const BudgetLedger& ledger,
                                     const DrainOptions& options, Time now) {
  if (auto blocker = checkReplaced(pod, options)) return blocker;
  const auto budgets = ledger.covering(pod);
  if (options.skipNodesWithSystemPods && pod.meta.ns == "kube-system" && budgets.empty()) {
    return checkSystemPod(pod, options, now);
  }
  if (pod.meta.annotations.get(kSafeToEvict) == "false") {
    return pinnedBy(pod, "NotSafeToEvict", fmt::format("it is annotated {}=false", kSafeToEvict));
  }
  if (auto blocker = checkLocalStorage(pod, options)) return blocker;
  for (const kube::PodDisruptionBudget* budget : budgets) {
    if (ledger.left(*budget) >= 1) continue;
    return blockedBy(
        pod, "DisruptionBudget",
        fmt::format("PodDisruptionBudget {} has no disruption left", budget->meta.name));
  }
  return std::nullopt;
}

}  // namespace

std::vector<const kube::PodDisruptionBudget*> BudgetLedger::covering(const kube::Pod& pod) const {
  std::vector<const kube::PodDisruptionBudget*> found;
  const auto& budgets = guardians_->budgets;
  for (auto at = budgets.lower_bound({pod.meta.ns, ""});
       at != budgets.end() && at->first.ns == pod.meta.ns; ++at) {
    if (at->second->covers(pod)) found.push_back(at->second.get());
  }
  return found;
}

std::int64_t BudgetLedger::left(const kube::PodDisruptionBudget& budget) const {
  const auto spent = spent_.find(&budget);
  return budget.disruptionsAllowed.value_or(0) - (spent == spent_.end() ? 0 : spent->second);
}

bool BudgetLedger::spend(const std::vector<estimator::Resident>& pods) {
  bool covered = true;
  for (const estimator::Resident& resident : pods) {
    for (const kube::PodDisruptionBudget* budget : covering(*resident.pod)) {
      spent_[budget] += resident.count;
      covered = covered && left(*budget) >= 0;
    }
  }
  return covered;
}

Drain planDrain(const estimator::NodeState& node, const Guardians& guardians,
                const BudgetLedger& ledger, const DrainOptions& options, Time now) {
  Drain drain;
  for (const estimator::Resident& resident : node.residents) {
    const kube::Pod& pod = *resident.pod;
    if (pod.isMirror() || isLongTerminating(pod, now)) continue;
    const std::string_view permission = pod.meta.annotations.get(kSafeToEvict);
    std::optional<Blocker> blocker = checkControllerExists(pod, guardians, options);
    if (!blocker && pod.isDaemonSetPod()) continue;
    if (!blocker && permission == "on-completion" && options.honoursOnCompletion) {
      drain.awaited.push_back(
          blockedBy(pod, "AwaitsCompletion", "it may go only once it has ended"));
      continue;
    }
    if (!blocker && permission != "true") blocker = checkEviction(pod, ledger, options, now);
    if (blocker) {
      drain.blockers.push_back(*std::move(blocker));
    } else {
      drain.toMove.push_back(resident);
    }
  }
  return drain;
}

}  // namespace gpuscale::utilization
