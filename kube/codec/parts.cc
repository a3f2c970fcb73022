#include "kube/codec/parts.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/names.h"

namespace gpuscale::kube {
namespace {

/// In the order of Requirement::Operator.
constexpr std::array<std::string_view, 6> kOperators = {"In",           "NotIn", "Exists",
                                                        "DoesNotExist", "Gt",    "Lt"};

void checkResourceName(const std::string& name, const Field& field) {
  constexpr auto kStandard =
      std::to_array<std::string_view>({kCpu, kMemory, kPods, kEphemeralStorage});
  if (!isQualifiedName(name)) {
    field.fail(fmt::format("not a resource name; expected {}", kQualifiedNameForm));
  }
  if (name.find('/') != std::string::npos || std::ranges::count(kStandard, name) > 0 ||
      isHugePages(name) || name.starts_with("attachable-volumes-")) {
    return;
  }
  field.fail(fmt::format("an extended resource needs a domain, as in nvidia.com/gpu; else {}",
                         suggest(name, kStandard)));
}

Requirement decodeRequirement(const Field& field) {
  using Operator = Requirement::Operator;
  const std::string name = field["operator"].required("an operator such as In").string();
  const auto* found = std::ranges::find(kOperators, name);
  if (found == kOperators.end()) {
    field["operator"].fail(
        fmt::format("unknown operator {}; {}", quote(name), suggest(name, kOperators)));
  }
  Requirement requirement{field["key"].string(), static_cast<Operator>(found - kOperators.begin()),
                          field["values"].strings()};
  const std::vector<std::string>& values = requirement.values;
  if ((requirement.op == Operator::kIn || requirement.op == Operator::kNotIn) && values.empty()) {
    field["values"].fail("expected at least one value for " + name);
  }
  if ((requirement.op == Operator::kGt || requirement.op == Operator::kLt) &&
      (values.size() != 1 || !parseInteger(values.front()))) {
    field["values"].fail("expected one whole number for " + name);
  }
  return requirement;
}

}  // namespace

Quantity decodeQuantity(const Field& field) {
  const std::string text(trim(field.required(Quantity::kForm).string()));
  if (const auto quantity = Quantity::parse(text)) return *quantity;
  if (text.ends_with('B') || text.ends_with('b')) {
    field.fail(fmt::format("{} is not a quantity: write Gi for 2^30 bytes or G for 10^9, with no B",
                           quote(text)));
  }
  field.failExpecting(Quantity::kForm);
}

Quantity decodeAmount(const Field& field) {
  const Quantity quantity = decodeQuantity(field);
  if (quantity < Quantity()) field.failExpecting("an amount that is not negative");
  return quantity;
}

ResourceList decodeResources(const Field& field) {
  ResourceList resources;
  for (auto& [name, entry] : field.entries()) {
    if (name == kLegacyNvidiaGpu) {
      entry.warn(fmt::format("{} is obsolete, and is read as {}", kLegacyNvidiaGpu, kNvidiaGpu));
      name = kNvidiaGpu;
    }
    checkResourceName(name, entry);
    const Quantity quantity = decodeAmount(entry);
    if ((isExtendedResource(name) || name == kPods) && !quantity.isWhole()) {
      entry.failExpecting("a whole number, as this resource can't be divided");
    }
    if (name == kMemory && !quantity.isZero() && entry.string().ends_with('m')) {
      entry.warn("m means thousandths of a byte here; did you mean Mi?");
    }
    // Both spellings of the GPU may be there. They name the same cards.
    Quantity& held = resources[name];
    held = std::max(held, quantity);
  }
  return resources;
}

Value encodeResources(const ResourceList& resources) {
  Value out = Value::map();
  for (const auto& [name, quantity] : resources) out.add(name, quantity.toString());
  return out;
}

StringMap decodeStringMap(const Field& field) {
  StringMap::Entries entries;
  for (const auto& [key, entry] : field.entries()) entries.emplace(key, entry.stringOr(""));
  return StringMap(std::move(entries));
}

Value encodeStringMap(const StringMap& map) {
  Value out = Value::map();
  for (const auto& [key, value] : map.entries()) out.add(key, value);
  return out;
}

Value encodeTime(Time time) {
  return time == Time() ? Value() : formatTimestamp(time);
}

Condition decodeCondition(const Field& field) {
  return {field["type"].string(),
          field["status"].stringOr("Unknown"),
          field["reason"].stringOr(""),
          field["message"].stringOr(""),
          field["lastHeartbeatTime"].timestampOr({}),
          field["lastTransitionTime"].timestampOr({})};
}

Value encodeCondition(const Condition& condition) {
  return Value::map({{"type", condition.type},
                     {"status", condition.status},
                     {"reason", condition.reason},
                     {"message", condition.message},
                     {"lastHeartbeatTime", encodeTime(condition.lastHeartbeat)},
                     {"lastTransitionTime", encodeTime(condition.lastTransition)}})
      .withoutEmpty();
}

Selector decodeRequirements(const Field& field) {
  return field.each(decodeRequirement);
}

Value encodeRequirements(const Selector& selector) {
  return Value::listOf(selector, [](const Requirement& requirement) {
    return Value::map({{"key", requirement.key},
                       {"operator", kOperators.at(static_cast<std::size_t>(requirement.op))},
                       {"values", Value::listOf(requirement.values, std::identity())}})
        .withoutEmpty();
  });
}

Selector decodeLabelSelector(const Field& field) {
  field.warnOfKeysOtherThan({"matchLabels", "matchExpressions"});
  Selector selector = selectorFor(decodeStringMap(field["matchLabels"]));
  std::ranges::move(decodeRequirements(field["matchExpressions"]), std::back_inserter(selector));
  return selector;
}

Toleration decodeToleration(const Field& field) {
  field.warnOfKeysOtherThan({"key", "operator", "value", "effect", "tolerationSeconds"});
  const std::string op = field["operator"].oneOf({"", "Equal", "Exists", "Gt", "Lt"});
  if (op == "Gt" || op == "Lt") {
    field["operator"].warn("tolerations with Gt or Lt are not modelled, and are read as Equal");
  }
  Toleration toleration{field["key"].stringOr(""), op == "Exists", field["value"].stringOr(""),
                        field["effect"].oneOf({"", kNoSchedule, kPreferNoSchedule, kNoExecute})};
  if (toleration.key.empty() && !toleration.anyValue) {
    field["operator"].failExpecting("Exists, since the toleration has no key");
  }
  return toleration;
}

Value encodeToleration(const Toleration& toleration) {
  return Value::map({{"key", toleration.key},
                     {"operator", toleration.anyValue ? "Exists" : "Equal"},
                     {"value", toleration.value},
                     {"effect", toleration.effect}})
      .withoutEmpty();
}

NodeSelectorTerm decodeTerm(const Field& field) {
  field.warnOfKeysOtherThan({"matchExpressions", "matchFields"});
  for (const Field& requirement : field["matchFields"].items()) {
    static_cast<void>(requirement["key"].oneOf({"metadata.name"}));
  }
  return {decodeRequirements(field["matchExpressions"]), decodeRequirements(field["matchFields"])};
}

Value encodeTerm(const NodeSelectorTerm& term) {
  return Value::map({{"matchExpressions", encodeRequirements(term.labels)},
                     {"matchFields", encodeRequirements(term.name)}})
      .withoutEmpty();
}

CountOrPercent decodeCountOrPercent(const Field& field) {
  return field.parsed(
      [](std::string_view text) -> std::optional<CountOrPercent> {
        const bool isPercent = text.ends_with('%');
        const auto number = parseInteger(text.substr(0, text.size() - (isPercent ? 1 : 0)));
        if (!number || *number < 0 || *number > Field::kInt32Max) return std::nullopt;
        return CountOrPercent{*number, isPercent};
      },
      "a count such as 2, or a percentage such as 25%");
}

Value encodeCountOrPercent(const CountOrPercent& amount) {
  return amount.isPercent ? Value(fmt::format("{}%", amount.number)) : Value(amount.number);
}

void warnIfPresent(const Field& field, std::string_view what) {
  if (field.hasContent()) {
    field.warn(fmt::format("{} is not modelled, and is ignored wherever it appears", what));
  }
}

}  // namespace gpuscale::kube
