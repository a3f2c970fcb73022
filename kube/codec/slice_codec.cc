#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "kube/codec/parts.h"
#include "kube/names.h"

namespace gpuscale::kube {
namespace {

/// In the order of Attribute::Type.
constexpr std::array<const char*, 4> kAttributeTypes = {"int", "bool", "string", "version"};

Attribute decodeAttribute(const Field& field) {
  using Type = Attribute::Type;
  using Limits = std::numeric_limits<std::int64_t>;
  if (!field.isMap() || field.entries().size() != 1) {
    field.failExpecting("one typed value, such as {string: A100} or {int: 0}");
  }
  if (const Field number = field["int"]) {
    return {Type::kInt, std::to_string(number.integer(Limits::min(), Limits::max()))};
  }
  if (const Field flag = field["bool"])
    return {Type::kBool, flag.booleanOr(false) ? "true" : "false"};
  if (const Field version = field["version"]) return {Type::kVersion, version.string()};
  field.allowOnly({"int", "bool", "string", "version"});
  return {Type::kString, field["string"].stringOr("")};
}

std::optional<Attribute> decodeUnlessList(const Field& field) {
  const bool isList =
      field.isMap() && (field["ints"] || field["bools"] || field["strings"] || field["versions"]);
  if (!isList) return decodeAttribute(field);
  warnIfPresent(field, "an attribute that is a list");
  return std::nullopt;
}

Value encodeAttribute(const Attribute& attribute) {
  Value value = attribute.text;
  if (attribute.type == Attribute::Type::kInt) value = {Value::Type::kNumber, attribute.text};
  if (attribute.type == Attribute::Type::kBool) value = {Value::Type::kBoolean, attribute.text};
  return Value::map({{kAttributeTypes.at(static_cast<std::size_t>(attribute.type)), value}});
}

std::optional<Quantity> decodeIfThere(const Field& field) {
  return field ? std::optional(decodeAmount(field)) : std::nullopt;
}

Value encodeIfThere(const std::optional<Quantity>& quantity) {
  return quantity ? Value(quantity->toString()) : Value();
}

Capacity decodeCapacity(const Field& field) {
  if (!field.isMap()) field.failExpecting("an amount under `value`, such as {value: 40Gi}");
  field.warnOfKeysOtherThan({"value", "requestPolicy"});
  Capacity capacity{decodeAmount(field["value"])};
  const Field policy = field["requestPolicy"];
  if (!policy) return capacity;
  policy.warnOfKeysOtherThan({"default", "validValues", "validRange"});
  const Field range = policy["validRange"];
  RequestPolicy rule{decodeIfThere(policy["default"]), policy["validValues"].each(decodeAmount),
                     decodeIfThere(range["min"]), decodeIfThere(range["max"]),
                     decodeIfThere(range["step"])};
  if (range && !rule.min) range["min"].failExpecting(Quantity::kForm);
  if (!std::ranges::is_sorted(rule.validValues)) {
    policy["validValues"].fail("expected them in ascending order");
  }
  capacity.policy = std::make_shared<const RequestPolicy>(std::move(rule));
  return capacity;
}

Value encodeCapacity(const Capacity& capacity) {
  Value out = Value::map({{"value", capacity.value.toString()}});
  if (!capacity.policy) return out;
  const RequestPolicy& rule = *capacity.policy;
  const Value range = Value::map({{"min", encodeIfThere(rule.min)},
                                  {"max", encodeIfThere(rule.max)},
                                  {"step", encodeIfThere(rule.step)}})
                          .withoutEmpty();
  out.add("requestPolicy",
          Value::map({{"default", encodeIfThere(rule.fallback)},
                      {"validValues", Value::listOf(rule.validValues, encodeIfThere)},
                      {"validRange", range}})
              .withoutEmpty());
  return out;
}

/// `decode` gives nothing for an entry that is to be left out.
template <typename T>
ByName<T> decodeByName(const Field& map, const auto& decode) {
  std::vector<std::pair<std::string, T>> entries;
  for (auto& [name, field] : map.entries()) {
    if (std::optional<T> value = decode(field))
      entries.emplace_back(std::move(name), *std::move(value));
  }
  return {std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end())};
}

/// `nameKey` is "name" where the sets are defined, and "counterSet" where they are consumed.
std::vector<CounterSet> decodeCounterSets(const Field& list, const char* nameKey) {
  return list.each([&](const Field& field) {
    field.warnOfKeysOtherThan({nameKey, "counters"});
    return CounterSet{field[nameKey].required("a counter set's name").string(),
                      decodeByName<Quantity>(field["counters"], [](const Field& counter) {
                        return decodeCapacity(counter).value;
                      })};
  });
}

Value encodeCounterSets(const std::vector<CounterSet>& sets, const char* nameKey) {
  return Value::listOf(sets, [&](const CounterSet& set) {
    Value counters = Value::map();
    for (const auto& [name, amount] : set.counters) counters.add(name, encodeCapacity({amount}));
    Value out = Value::map({{nameKey, set.name}});
    out.add("counters", std::move(counters));
    return out;
  });
}

Taint decodeDeviceTaint(const Field& field) {
  return {field["key"].string(), field["value"].stringOr(""),
          field["effect"].oneOf({kNoSchedule, kNoExecute, "None"})};
}

Device decodeDevice(const Field& entry) {
  Device device{entry["name"].required("the device's name").string()};
  if (!isDnsLabel(device.name)) entry["name"].failExpecting(kDnsLabelForm);
  const Field field = entry["basic"] ? entry["basic"] : entry;  // v1beta1 has a level more.
  field.warnOfKeysOtherThan({"name", "attributes", "capacity", "consumesCounters", "taints",
                             "allowMultipleAllocations", "bindsToNode", "bindingConditions",
                             "bindingFailureConditions", "nodeName", "nodeSelector", "allNodes"});
  warnIfPresent(field["bindingConditions"], "bindingConditions");
  device.attributes = decodeByName<Attribute>(field["attributes"], decodeUnlessList);
  device.capacity = decodeByName<Capacity>(field["capacity"], decodeCapacity);
  device.consumes = decodeCounterSets(field["consumesCounters"], "counterSet");
  device.taints = field["taints"].each(decodeDeviceTaint);
  device.isShareable = field["allowMultipleAllocations"].booleanOr(false);
  return device;
}

Value encodeDevice(const Device& device) {
  Value out = Value::map({{"name", device.name}});
  Value& attributes = out.entry("attributes");
  for (const auto& [name, value] : device.attributes) attributes.add(name, encodeAttribute(value));
  Value& capacity = out.entry("capacity");
  for (const auto& [name, value] : device.capacity) capacity.add(name, encodeCapacity(value));
  out.add("consumesCounters", encodeCounterSets(device.consumes, "counterSet"));
  out.add("taints", Value::listOf(device.taints, encodeTaint));
  if (device.isShareable) out.add("allowMultipleAllocations", true);
  return std::move(out).withoutEmpty();
}

}  // namespace

void decodeBody(const Field& field, ResourceSlice& slice) {
  const Field spec = field["spec"].required("a slice's spec, with its driver and pool");
  spec.warnOfKeysOtherThan({"driver", "pool", "nodeName", "nodeSelector", "allNodes",
                            "perDeviceNodeSelection", "devices", "sharedCounters"});
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  const Field pool = spec["pool"];
  slice.pool = {spec["driver"].required("the driver's name").string(),
                pool["name"].required("the pool's name").string()};
  slice.generation = pool["generation"].integerOr(0, 0, kLargest);
  slice.sliceCount = pool["resourceSliceCount"].integer(1);
  slice.nodeName = spec["nodeName"].stringOr("");
  if (slice.nodeName.empty()) {
    const auto reaches = {"nodeSelector", "allNodes", "perDeviceNodeSelection"};
    const auto* key =
        std::ranges::find_if(reaches, [&](auto one) { return spec[one].hasContent(); });
    if (key == reaches.end()) spec["nodeName"].failExpecting("the node that has these devices");
    spec[*key].warn(fmt::format(
        "a slice with {} is not modelled; only devices of slices with a nodeName are allocated",
        *key));
  }
  slice.content = std::make_shared<const SliceContent>(SliceContent{
      spec["devices"].each(decodeDevice), decodeCounterSets(spec["sharedCounters"], "name")});
}

void encodeBody(const ResourceSlice& slice, Value& out) {
  Value spec = Value::map({{"driver", slice.pool.driver},
                           {"nodeName", slice.nodeName},
                           {"pool", Value::map({{"name", slice.pool.name},
                                                {"generation", slice.generation},
                                                {"resourceSliceCount", slice.sliceCount}})}});
  spec.add("sharedCounters", encodeCounterSets(slice.content->counterSets, "name"));
  spec.add("devices", Value::listOf(slice.content->devices, encodeDevice));
  out.add("spec", std::move(spec).withoutEmpty());
}

}  // namespace gpuscale::kube
