#include "provider/groups/reader.h"

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/text.h"
#include "kube/codec/codec.h"
#include "kube/names.h"
#include "provider/groups/hardware_reader.h"

namespace gpuscale::provider {
namespace {

AutoscalingOverrides decodeOverrides(const Field& field) {
  field.allowOnly({"scaleDownUtilizationThreshold", "scaleDownGpuUtilizationThreshold",
                   "scaleDownUnneededTime", "scaleDownUnreadyTime", "maxNodeProvisionTime",
                   "zeroOrMaxNodeScaling", "ignoreDaemonSetsUtilization"});
  const auto share = [&](const char* key) {
    return field[key] ? std::optional(field[key].number(0, 1)) : std::nullopt;
  };
  const auto duration = [&](const char* key) {
    return field[key] ? std::optional(field[key].duration()) : std::nullopt;
  };
  const auto flag = [&](const char* key) {
    return field[key] ? std::optional(field[key].booleanOr(false)) : std::nullopt;
  };
  return {share("scaleDownUtilizationThreshold"), share("scaleDownGpuUtilizationThreshold"),
          duration("scaleDownUnneededTime"),      duration("scaleDownUnreadyTime"),
          duration("maxNodeProvisionTime"),       flag("zeroOrMaxNodeScaling"),
          flag("ignoreDaemonSetsUtilization")};
}

NodeGroup decodeGroup(const Field& field, const std::string& gpuLabel, Warnings& warnings) {
  field.required("a node group")
      .allowOnly({"name", "minSize", "maxSize", "initialSize", "pricePerHour", "resources",
                  "reserved", "labels", "zones", "taints", "gpu", "boot", "autoscaling", "faults",
                  "template", "match"});
  NodeGroup group;
  group.name = field["name"].required("the group's name").string();
  kwok::checkNamePrefix(group.name, field["name"].location());
  group.maxSize = field["maxSize"].integer(0, kMaxGroupSize);
  group.minSize = field["minSize"].integerOr(0, 0, group.maxSize);
  group.initialSize = field["initialSize"].integerOr(group.minSize, group.minSize, group.maxSize);
  if (const Field price = field["pricePerHour"]) group.pricePerHour = price.number(0, 1e9);
  decodeHardware(field, gpuLabel, warnings, group);

  const Field boot = field["boot"];
  boot.allowOnly({"delay", "gpuDelay"});
  group.boot = {boot["delay"].durationOr({}), boot["gpuDelay"].durationOr({})};
  group.autoscaling = decodeOverrides(field["autoscaling"]);
  if (const Field match = field["match"]) {
    if (!match.hasContent()) match.failExpecting("at least one label");
    group.match = kube::selectorFor(kube::decodeStringMap(match));
  }
  return group;
}

/// `zones` is a list of names, or a map from each to the labels that only its nodes have.
std::vector<std::pair<std::string, Field>> zonesIn(const Field& zones) {
  if (zones.isMap()) return zones.entries();
  return zones.each([](const Field& zone) { return std::pair(zone.string(), zone); });
}

NodeGroup inZone(NodeGroup group, const std::string& zone, const Field& field) {
  if (zone.empty() || !kube::isLabelValue(zone)) {
    field.fail(fmt::format("expected {}, got {}", kube::kLabelValueForm, quote(zone)));
  }
  group.name += '-' + toLower(zone);
  kwok::checkNamePrefix(group.name, field.location());
  group.hardware.meta.labels.set(kube::kZoneLabel, zone);
  if (group.match) group.match->push_back({.key = kube::kZoneLabel, .values = {zone}});
  return group;
}

void addGroups(const Field& list, NodeGroups& file, Warnings& warnings) {
  const auto add = [&](NodeGroup group, const Field& namedAt) {
    if (file.find(group.name) != nullptr) {
      namedAt.fail(fmt::format("there is already a group {}", quote(group.name)));
    }
    group.hardware.meta.annotations.set(kGroupAnnotation, group.name);
    file.groups.push_back(std::move(group));
  };
  for (const Field& field : list.required("a list of node groups").items()) {
    NodeGroup group = decodeGroup(field, file.gpuLabel, warnings);
    for (const Field& fault : field["faults"].items()) {
      if (group.faults.emplace_back(decodeFault(fault)).needsCards() && file.cardsOf(group) == 0)
        fault["kind"].fail("the group has no GPUs");
    }
    const auto zones = zonesIn(field["zones"]);
    if (zones.empty()) {
      add(group, field["name"]);
    } else if (const Field label = field["labels"][kube::kZoneLabel]) {
      label.warn("it is replaced by each of `zones`");
    }
    for (const auto& [zone, entry] : zones) {
      NodeGroup zonal = group;
      if (field["zones"].isMap()) {
        for (const auto& [key, value] : decodeLabels(entry))
          zonal.hardware.meta.labels.set(key, value);
      }
      add(inZone(std::move(zonal), zone, entry), entry);
    }
  }
}

std::string decodeQualifiedName(const Field& field) {
  std::string name = field.string();
  if (!kube::isQualifiedName(name)) field.failExpecting(kube::kQualifiedNameForm);
  return name;
}

}  // namespace

NodeGroups readNodeGroups(const std::filesystem::path& path, Warnings& warnings) {
  const Document document = readDocumentFile(path, &warnings);
  return decodeNodeGroups(Field(document), warnings);
}

NodeGroups decodeNodeGroups(const Field& document, Warnings& warnings) {
  expectKind(document, "NodeGroups");
  document.allowOnly({"apiVersion", "kind", "kwokTaint", "gpuLabel", "accelerators", "nodeGroups"});
  NodeGroups file;
  file.kwokTaint = document["kwokTaint"].booleanOr(file.kwokTaint);
  if (const Field label = document["gpuLabel"]) file.gpuLabel = decodeQualifiedName(label);
  file.accelerators = document["accelerators"].each(decodeQualifiedName);
  addGroups(document["nodeGroups"], file, warnings);
  return file;
}

NodeGroups decodeNodeGroupList(const Field& list, Warnings& warnings) {
  NodeGroups file;
  addGroups(list, file, warnings);
  return file;
}

void expectKind(const Field& document, std::string_view kind) {
  if (!document.isMap()) document.failExpecting(fmt::format("a map with kind: {}", kind));
  if (document["kind"].stringOr("") != kind) document["kind"].failExpecting(kind);
  constexpr std::string_view kVersion = "gpuscale/v1";
  if (document["apiVersion"].stringOr("") != kVersion)
    document["apiVersion"].failExpecting(kVersion);
}

}  // namespace gpuscale::provider
