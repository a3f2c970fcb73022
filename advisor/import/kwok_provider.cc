#include "advisor/import/kwok_provider.h"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "advisor/import/labels.h"
#include "advisor/phrases.h"
#include "base/error.h"
#include "kube/names.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::advisor {
namespace {

std::string kwokKey(std::string_view name) {
  return fmt::format("cluster-autoscaler.kwok.nodegroup/{}", name);
}

bool hasKwokAnnotations(const Machine& machine) {
  return std::ranges::any_of(
      std::array{"name", "min-count", "max-count", "desired-count"},
      [&](auto name) { return machine.annotations.contains(kwokKey(name)); });
}

/// The label or annotation whose value on a template is the name of its group.
struct GroupingKey {
  std::string key;  // Empty if there is no config.
  bool isLabel = false;

  [[nodiscard]] std::string valueOn(const Machine& machine) const {
    if (!key.empty())
      return isLabel ? machine.label(key) : std::string(machine.annotations.get(key));
    const std::string pool = poolNameOf(machine);
    return pool.empty() ? machine.name : pool;
  }
};

GroupingKey decodeGroupingKey(const Field& field) {
  field.warnOfKeysOtherThan({"fromNodeLabelKey", "fromNodeAnnotationKey"});
  const Field label = field["fromNodeLabelKey"];
  const Field annotation = field["fromNodeAnnotationKey"];
  if (label.hasContent() == annotation.hasContent())
    field.fail("expected one of fromNodeLabelKey and fromNodeAnnotationKey");
  return {(label.hasContent() ? label : annotation).string(), label.hasContent()};
}

void applyNodeConfig(const Field& nodes, GroupFile& file) {
  nodes.warnOfKeysOtherThan({"skipTaint", "gpuConfig"});
  file.kwokTaint = !nodes["skipTaint"].booleanOr(false);
  if (file.kwokTaint) {
    nodes.warn(
        fmt::format("the nodes get the taint {} in place of kwok-provider; pods must "
                    "tolerate that one",
                    kwok::kKwokKey));
  }
  const Field gpus = nodes["gpuConfig"];
  gpus.warnOfKeysOtherThan({"gpuLabelKey", "availableGPUTypes"});
  if (const Field key = gpus["gpuLabelKey"]; key.hasContent()) {
    file.gpuLabel = key.string();
    if (!kube::isQualifiedName(file.gpuLabel)) key.failExpecting(kube::kQualifiedNameForm);
  }
  if (const Field types = gpus["availableGPUTypes"]; types.hasContent())
    types.warn("the GPU types are left out: they are the values that the groups give the label");
}

/// Moves the nodes that are templates from `sources.nodes` to `sources.kwokTemplates`.
void gatherTemplates(Sources& sources) {
  std::vector<Machine>& templates = sources.kwokTemplates;
  if (!sources.kwokConfig) {
    const auto annotated =
        std::ranges::stable_partition(sources.nodes, std::not_fn(hasKwokAnnotations));
    std::ranges::move(annotated, std::back_inserter(templates));
    sources.nodes.erase(annotated.begin(), annotated.end());
    return;
  }
  const Field config(*sources.kwokConfig);
  const Field from = config["readNodesFrom"];
  const bool readsCluster = from.oneOf({"configmap", "cluster"}) == "cluster";
  if (readsCluster && !templates.empty() && !sources.nodes.empty())
    from.warn("the templates' ConfigMap is left out, since the provider reads the cluster");
  if (templates.empty() || (readsCluster && !sources.nodes.empty()))
    templates = std::exchange(sources.nodes, {});
  if (!templates.empty()) return;
  from.fail(readsCluster
                ? "the cluster's nodes are not in the files; add `kubectl get nodes -o yaml`"
                : fmt::format("the node templates are not in the files; add `kubectl get configmap "
                              "{} -o yaml`",
                              config["configmap"]["name"].stringOr("kwok-provider-templates")));
}

Proposal proposalFor(const std::string& name, const Machine& machine) {
  constexpr std::int64_t kDefaultMax = 200;
  const auto count = [&](const char* annotation, std::int64_t fallback, std::int64_t min,
                         std::int64_t max) {
    const std::string key = kwokKey(annotation);
    const std::string_view text = machine.annotations.get(key);
    const Document value{fmt::format("{}: {}", machine.location, key), text};
    return text.empty() ? fallback : Field(value).integer(min, max);
  };
  Proposal group{.name = name, .origin = "From the kwok provider", .machine = machine};
  group.maxSize = count("max-count", kDefaultMax, 0, provider::kMaxGroupSize);
  group.minSize = count("min-count", 0, 0, group.maxSize);
  group.initialSize = count("desired-count", group.minSize, group.minSize, group.maxSize);
  return group;
}

}  // namespace

void addKwokGroups(Sources& sources, GroupFile& file, Warnings& warnings) {
  gatherTemplates(sources);
  GroupingKey grouping;
  if (sources.kwokConfig) {
    const Field config(*sources.kwokConfig);
    config.warnOfKeysOtherThan(
        {"apiVersion", "readNodesFrom", "nodegroups", "nodes", "configmap", "kwok"});
    grouping = decodeGroupingKey(config["nodegroups"]);
    applyNodeConfig(config["nodes"], file);
  } else if (!sources.kwokTemplates.empty()) {
    warnings.add(
        "the kwok provider's config is not in the files, so a template's group goes by its name "
        "annotation, or else by its pool's or its own name");
  }

  std::map<std::string, std::size_t> places;
  std::vector<std::string> keyless;
  for (const Machine& machine : sources.kwokTemplates) {
    const std::string value = grouping.valueOn(machine);
    if (value.empty() && sources.kwokConfig) {
      keyless.push_back(machine.name);
      continue;
    }
    const std::string_view annotated = machine.annotations.get(kwokKey("name"));
    const std::string name = annotated.empty() ? value : std::string(annotated);
    const auto [place, isFirst] = places.try_emplace(name, file.groups.size());
    if (isFirst) {
      Proposal& group = file.groups.emplace_back(proposalFor(name, machine));
      if (grouping.isLabel) group.match[grouping.key] = value;
    } else {
      warnings.add(
          fmt::format("{}: of its templates only the first, {}, counts, as in the provider", name,
                      file.groups[place->second].machine.name));
    }
  }
  if (keyless.empty()) return;
  const std::string lack = fmt::format("no {} {}: {}", grouping.isLabel ? "label" : "annotation",
                                       grouping.key, listed(keyless));
  if (places.empty())
    throw InputError("the kwok provider would make no group, as its templates have " + lack);
  warnings.add("as in the kwok provider, templates are left out that have " + lack);
}

}  // namespace gpuscale::advisor
