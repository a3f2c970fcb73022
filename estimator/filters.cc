#include "estimator/filters.h"

#include <algorithm>

#include <fmt/format.h>

#include "estimator/cards/card_room.h"
#include "estimator/devices/explain.h"

namespace gpuscale::estimator {
namespace {

bool passesCordon(const kube::Node& node, const kube::PodSpec& spec) {
  return !node.unschedulable || kube::tolerates(spec.tolerations, {.key = kube::kUnschedulableTaint,
                                                                   .effect = kube::kNoSchedule});
}

using Terms = std::vector<kube::NodeSelectorTerm>;

bool passes(const kube::Node& node, const Terms& terms) {
  return terms.empty() || std::ranges::any_of(terms, [&](const kube::NodeSelectorTerm& term) {
           return term.matches(node.meta.name, node.meta.labels);
         });
}

std::string describe(const Terms& terms) {
  std::vector<std::string> texts;
  std::ranges::transform(terms, std::back_inserter(texts), &kube::NodeSelectorTerm::toString);
  return fmt::format("{}", fmt::join(texts, ", or "));
}

std::string describeShortage(const NodeState& fresh, const Request& request,
                             const std::string& name) {
  const std::int64_t free = std::max<std::int64_t>(fresh.room.free(request.resource), 0);
  const bool hasOverhead = free < fresh.allocatable[request.resource];
  return fmt::format("{}: needs {}, a node has {}{}", name,
                     kube::formatAmount(name, request.amount), kube::formatAmount(name, free),
                     hasOverhead ? " beside its DaemonSets" : "");
}

}  // namespace

bool admits(const kube::Node& node, const kube::PodSpec& spec) {
  return passesCordon(node, spec) &&
         kube::firstRepelling(node.taints, spec.tolerations) == nullptr &&
         matchesLabels(node, spec);
}

bool admits(const kube::Node& node, const Shape& shape) {
  return admits(node, *shape.spec) &&
         std::ranges::all_of(shape.volumes,
                             [&](const VolumeNeed& volume) { return passes(node, volume.nodes); });
}

bool runsOn(const kube::PodTemplate& daemonSet, const kube::Node& node) {
  return (daemonSet.nodeName.empty() || daemonSet.nodeName == node.meta.name) &&
         admits(node, *daemonSet.spec);
}

bool matchesLabels(const kube::Node& node, const kube::PodSpec& spec) {
  return kube::matches(spec.nodeSelector, node.meta.labels) && passes(node, spec.requiredAffinity);
}

std::string whyNot(const NodeState& fresh, const Shape& shape, const ResourceTable& resources) {
  const kube::Node& node = *fresh.node;
  const kube::PodSpec& spec = *shape.spec;
  std::vector<std::string> reasons;
  for (const Request& request : shape.requests) {
    if (request.amount <= fresh.room.free(request.resource)) continue;
    if (fresh.room.isServedByDevices(shape, request.resource)) continue;
    reasons.push_back(describeShortage(fresh, request, resources.nameOf(request.resource)));
  }
  if (const CardRoomPtr& cards = fresh.room.cards(); reasons.empty() && cards && shape.cards &&
                                                     cards->serves(*shape.cards) &&
                                                     cards->capacityFor(*shape.cards, 1) == 0) {
    reasons.push_back(cards->whyNot(*shape.cards));
  }
  if (std::string reason = whyNoDevices(fresh.room.devices().get(), shape); !reason.empty()) {
    reasons.push_back(std::move(reason));
  }
  if (!passesCordon(node, spec)) reasons.emplace_back("the node is cordoned");
  if (const kube::Taint* taint = kube::firstRepelling(node.taints, spec.tolerations)) {
    reasons.push_back(fmt::format("taint {} is not tolerated", taint->toString()));
  }
  for (const kube::Requirement& requirement : spec.nodeSelector) {
    const std::string* value = node.meta.labels.find(requirement.key);
    if (requirement.admits(value)) continue;
    reasons.push_back(fmt::format("nodeSelector: needs {}, a node has {}", requirement.toString(),
                                  value != nullptr ? *value : "no such label"));
  }
  if (!passes(node, spec.requiredAffinity))
    reasons.push_back("nodeAffinity: needs " + describe(spec.requiredAffinity));
  for (const VolumeNeed& volume : shape.volumes) {
    if (!passes(node, volume.nodes))
      reasons.push_back(fmt::format("volume {}: needs {}", volume.name, describe(volume.nodes)));
  }
  return fmt::format("{}", fmt::join(reasons, "; "));
}

}  // namespace gpuscale::estimator
