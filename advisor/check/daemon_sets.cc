#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "advisor/check/traps.h"
#include "advisor/phrases.h"
#include "estimator/filters.h"
#include "gpu/accelerators.h"
#include "provider/primer.h"

namespace gpuscale::advisor {
namespace {

using estimator::NodeState;
using estimator::Resident;
using provider::NodeGroup;

std::string daemonSetOf(const Resident& resident) {
  return kube::controllerIdOf(*resident.pod).value_or(kube::idOf(*resident.pod)).key.toString();
}

void checkRoomLeft(Setup& setup, const NodeGroup& group, const NodeState& fresh,
                   Findings& findings) {
  const estimator::ResourceTable& resources = setup.state.snapshot().resources();
  std::map<estimator::ResourceId, std::vector<std::string>> takers;
  for (const Resident& resident : fresh.residents) {
    for (const estimator::Request& request : resident.shape->requests) {
      if (!fresh.room.isServedByDevices(*resident.shape, request.resource))
        takers[request.resource].push_back(daemonSetOf(resident));
    }
  }
  for (const auto& [resource, daemonSets] : takers) {
    const std::string& name = resources.nameOf(resource);
    const std::int64_t has = fresh.allocatable[resource];
    const std::int64_t free = fresh.room.free(resource);
    const bool isVital =
        resource <= estimator::kPodsId || gpu::isAccelerator(name, setup.groups->accelerators);
    if (free > 0 || (free == 0 && !isVital)) continue;
    findings.trap(
        "DaemonSetLeavesNoRoom", subjectOf(group),
        fmt::format("{}: a node has {}, and its DaemonSets ask for {} ({})", name,
                    kube::formatAmount(name, has), kube::formatAmount(name, has - free),
                    listed(daemonSets)),
        "lower their requests, keep them off the group with a nodeSelector, or use larger "
        "nodes");
  }
}

/// An API server fills a missing request in from the limit for a Pod, but not for a template.
kube::PodSpecPtr withoutLimits(const kube::PodSpec& spec) {
  const auto edited = kube::copyOf(spec);
  edited->resources.limits.clear();
  for (auto* containers : {&edited->containers, &edited->initContainers}) {
    for (kube::Container& container : *containers) container.resources.limits.clear();
  }
  return edited;
}

/// What the autoscaler's template has of a DaemonSet's pod, where that is less than all of it.
struct Understatement {
  kube::PodSpecPtr counted;  // Null for nothing.
  const char* cause;
  const char* cure;
};

std::optional<Understatement> understatementOf(const Setup& setup, const NodeGroup& group,
                                               const kube::PodSpec& spec) {
  // A DRA group's template is a copy of its priming node, with the pods that ran there.
  if (!group.pools.empty()) {
    const kube::Taint priming{.key = provider::kPrimingTaint, .effect = kube::kNoSchedule};
    if (kube::tolerates(spec.tolerations, priming) || spec.totalRequests().empty())
      return std::nullopt;
    const bool isForced = setup.isFlagOn(kForceDaemonSetsFlag, false) ||
                          (spec.priorityClassName == "system-node-critical" && spec.preempts);
    if (!isForced) {
      return Understatement{
          nullptr,
          "it does not run on a DRA group's priming node, so the autoscaler leaves "
          "it out until the group has had a node",
          "give the autoscaler --force-ds"};
    }
  }
  kube::PodSpecPtr counted = withoutLimits(spec);
  if (counted->totalRequests() == spec.totalRequests()) return std::nullopt;
  return Understatement{
      std::move(counted),
      "it has limits without requests, which the autoscaler counts as nothing until "
      "a group has had a node",
      "state its requests"};
}

void checkUnseenOverhead(Setup& setup, const NodeGroup& group, const NodeState& fresh,
                         Findings& findings) {
  NodeState believed = fresh;
  std::vector<std::pair<std::string, Understatement>> understated;
  for (const Resident& resident : fresh.residents) {
    const auto found = understatementOf(setup, group, *resident.pod->spec);
    if (!found) continue;
    believed.room.charge(*resident.shape, -1);
    if (found->counted)
      believed.room.charge(*setup.state.snapshot().shapes().shapeOf(found->counted), 1);
    understated.emplace_back("DaemonSet " + daemonSetOf(resident), *found);
  }
  const bool misleads =
      !understated.empty() &&
      std::ranges::any_of(setup.question.errand.demands, [&](const estimator::Demand& pods) {
        return estimator::capacityOf(believed, *pods.shape, 1) >
               estimator::capacityOf(fresh, *pods.shape, 1);
      });
  for (const auto& [subject, how] : understated) {
    const std::string harm =
        misleads
            ? fmt::format("; it then buys nodes of {} for pods that do not fit them", group.name)
            : "";
    findings.add(misleads ? Severity::kTrap : Severity::kNote, "DaemonSetUnseen", subject,
                 how.cause + harm, how.cure);
  }
}

}  // namespace

void checkDaemonSets(Setup& setup, Findings& findings) {
  for (std::size_t i = 0; i < setup.offers().size(); ++i) {
    const NodeGroup& group = setup.groups->groups[i];
    checkRoomLeft(setup, group, setup.offers()[i].fresh, findings);
    checkUnseenOverhead(setup, group, setup.offers()[i].fresh, findings);
  }
}

}  // namespace gpuscale::advisor
