#include "advisor/import/group_file.h"

#include <algorithm>

#include <fmt/format.h>

#include "advisor/import/devices.h"
#include "advisor/import/gpu_key.h"
#include "advisor/import/tidy_yaml.h"
#include "gpu/accelerators.h"

namespace gpuscale::advisor {
namespace {

Value encodeAmounts(const kube::ResourceList& amounts) {
  Value map = Value::map();
  for (const auto& [name, amount] : amounts) {
    const std::string text = amount.toString();
    // A count reads better as 2000 than as 2k.
    const bool isCount = text.ends_with('k');
    const bool isDigits = text == std::to_string(amount.value());
    map.add(name, isCount || isDigits ? Value(amount.value()) : Value(text));
  }
  return map;
}

Value encodeLabels(const Labels& labels) {
  Value map = Value::map();
  for (const auto& [key, value] : labels) map.add(key, value);
  return map;
}

kube::ResourceList resourcesBeyond(const kube::Node& implied, kube::ResourceList capacity) {
  std::erase_if(capacity, [&](const auto& entry) {
    const auto found = implied.capacity.find(entry.first);
    return found != implied.capacity.end() && found->second == entry.second;
  });
  return capacity;
}

Labels labelsBeyond(const kube::Node& implied, Labels labels) {
  std::erase_if(labels, [&](const auto& label) {
    const std::string* value = implied.meta.labels.find(label.first);
    return value != nullptr && *value == label.second;
  });
  return labels;
}

kube::ResourceList reservedOn(const Machine& machine) {
  kube::ResourceList reserved = machine.capacity;
  for (auto& [name, amount] : reserved) amount -= kube::quantityOf(machine.allocatable, name);
  std::erase_if(reserved, [](const auto& entry) { return entry.second.isZero(); });
  return reserved;
}

Value encodeZones(const std::map<std::string, Labels>& zones) {
  if (std::ranges::all_of(zones, [](const auto& zone) { return zone.second.empty(); }))
    return Value::listOf(zones, [](const auto& zone) { return zone.first; });
  Value map = Value::map();
  for (const auto& [name, labels] : zones) map.add(name, encodeLabels(labels));
  return map;
}

Value encodeGroupTaint(const kube::Taint& taint) {
  return Value::map({{"key", taint.key}, {"value", taint.value}, {"effect", taint.effect}})
      .withoutEmpty();
}

/// `classes` are for its `template` too.
Value encodeGroup(const Proposal& group, const std::string& gpuLabel,
                  std::span<const kube::DeviceClassPtr> classes) {
  const Machine& machine = group.machine;
  const GpuKey key = findGpuKey(machine, gpuLabel);
  Value objects = Value::list();
  for (const gpu::DevicePool& pool : machine.pools) {
    if (key.value.isNull() || !gpu::isAccelerator(pool.driver, {})) objects.push(encodePool(pool));
  }
  for (const kube::DeviceClassPtr& deviceClass : classes) {
    if (Value object = encodeClass(*deviceClass); !object.isNull()) objects.push(std::move(object));
  }
  const kube::Node& implied = key.implied.hardware;
  return Value::map({{"name", group.name},
                     {"minSize", group.minSize > 0 ? Value(group.minSize) : Value()},
                     {"maxSize", group.maxSize},
                     {"initialSize",
                      group.initialSize > group.minSize ? Value(group.initialSize) : Value()},
                     {"resources", encodeAmounts(resourcesBeyond(implied, machine.capacity))},
                     {"reserved", encodeAmounts(reservedOn(machine))},
                     {"gpu", key.value},
                     {"labels", encodeLabels(labelsBeyond(implied, machine.labels))},
                     {"taints", Value::listOf(machine.taints, encodeGroupTaint)},
                     {"zones", encodeZones(group.zones)},
                     {"match", encodeLabels(group.match)},
                     {"template", objects}})
      .withoutEmpty();
}

}  // namespace

std::string toText(const GroupFile& file) {
  std::string text = toTidyYaml(Value::map({{"apiVersion", "gpuscale/v1"},
                                            {"kind", "NodeGroups"},
                                            {"kwokTaint", file.kwokTaint ? Value() : Value(false)},
                                            {"gpuLabel", file.gpuLabel}})
                                    .withoutEmpty(),
                                0);
  text += "nodeGroups:";
  const std::string gpuLabel =
      file.gpuLabel.empty() ? provider::NodeGroups().gpuLabel : file.gpuLabel;
  // A class holds for the whole cluster, so one group's template is enough for them all.
  const auto withDevices = std::ranges::find_if(
      file.groups, [](const Proposal& group) { return !group.machine.pools.empty(); });
  const Proposal* keeper = withDevices == file.groups.end() ? file.groups.data() : &*withDevices;
  for (const Proposal& group : file.groups) {
    text += fmt::format("\n  # {}.", group.origin);
    if (!group.guessed.empty())
      text += fmt::format(" Guessed: {}.", fmt::join(group.guessed, ", "));
    const auto classes = std::span(file.classes).first(&group == keeper ? file.classes.size() : 0);
    text += "\n  - " + toTidyYaml(encodeGroup(group, gpuLabel, classes), 4).substr(4);
  }
  return text;
}

}  // namespace gpuscale::advisor
