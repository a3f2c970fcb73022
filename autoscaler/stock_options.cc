#include "autoscaler/stock_options.h"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/document/reader.h"
#include "base/error.h"
#include "base/text.h"
#include "provider/groups/pricing.h"

namespace gpuscale::autoscaler {
namespace {

using Priorities = decltype(estimator::StockOptions::priorities);

/// Manifests often leave the namespace to kubectl, so without --namespace a lone one will do.
const kube::ConfigMap& findConfigMap(const Settings& settings, const ClusterState& state) {
  const auto& maps = state.priorityMaps();
  const std::string ns = settings.configNamespace.value_or(kDefaultConfigNamespace);
  if (const auto found = maps.find(ns); found != maps.end()) return *found->second;
  if (!settings.configNamespace && maps.size() == 1) return *maps.begin()->second;
  throw InputError(fmt::format("there is no ConfigMap {}/{}", ns, kube::kPriorityExpanderMap));
}

/// Each group gets the highest priority that has a pattern for any part of its name.
Priorities readPriorities(const kube::ConfigMap& map, const provider::NodeGroups& groups) {
  const std::string source = "ConfigMap " + map.key().toString();
  const std::string_view text = map.data.get("priorities");
  if (trim(text).empty()) throw InputError(source + ": data.priorities is missing or empty");
  const Document document = readDocument(text, {source});
  Priorities priorities;
  for (const auto& [key, patterns] : Field(document).entries()) {
    const std::optional<std::int64_t> priority = parseInteger(key);
    if (!priority) patterns.fail("expected an integer as the key, got " + quote(key));
    for (const Field& pattern : patterns.items()) {
      const RE2 regex(pattern.string(), RE2::Quiet);
      if (!regex.ok()) pattern.fail("expected a regular expression: " + regex.error());
      for (const provider::NodeGroup& group : groups.groups) {
        if (!RE2::PartialMatch(group.name, regex)) continue;
        std::int64_t& highest = priorities.try_emplace(group.name, *priority).first->second;
        highest = std::max(highest, *priority);
      }
    }
  }
  if (priorities.empty()) throw InputError(source + ": no pattern matches a group's name");
  return priorities;
}

}  // namespace

estimator::StockOptions stockOptionsOf(const Settings& settings, const provider::NodeGroups& groups,
                                       ClusterState& state, Warnings& warnings) {
  estimator::StockOptions options{
      .expanders = settings.scaleUp.expanders,
      .balancing = settings.scaleUp.balancing,
      .podPrice = [&groups](const auto& requests) { return podPricePerHour(groups, requests); },
      .registeredNodes = state.snapshot().nodeCount(),
      .gpuLabel = groups.gpuLabel,
      .accelerators = groups.accelerators};
  if (!settings.readsPriorities()) return options;
  try {
    options.priorities = readPriorities(findConfigMap(settings, state), groups);
  } catch (const InputError& error) {
    warnings.add(fmt::format("the priority expander keeps every group: {}", error.what()));
  }
  return options;
}

}  // namespace gpuscale::autoscaler
