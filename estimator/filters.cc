#include "estimator/filters.h"

#include <algorithm>

#include <fmt/format.h>

#include "estimator/devices/explain.h"

namespace gpuscale::estimator {
namespace {

bool passesCordon(const kube::Node& node, const kube::PodSpec& spec) {
  return !node.unschedulable || kube::tolerates(spec.tolerations, {.key = kube::kUnschedulableTaint,
                                                                   .effect = kube::kNoSchedule});
}

bool passesAffinity(const kube::Node& node, const kube::PodSpec& spec) {
  return spec.requiredAffinity.empty() ||
         std::ranges::any_of(spec.requiredAffinity, [&](const kube::NodeSelectorTerm& term) {
           return term.matches(node.meta.name, node.meta.labels);
         });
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
         kube::matches(spec.nodeSelector, node.meta.labels) && passesAffinity(node, spec);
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
  if (!passesAffinity(node, spec)) {
    std::vector<std::string> terms;
    std::ranges::transform(spec.requiredAffinity, std::back_inserter(terms),
                           &kube::NodeSelectorTerm::toString);
    reasons.push_back(fmt::format("nodeAffinity: needs {}", fmt::join(terms, ", or ")));
  }
  return fmt::format("{}", fmt::join(reasons, "; "));
}

}  // namespace gpuscale::estimator
