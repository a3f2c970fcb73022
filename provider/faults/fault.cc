#include "provider/faults/fault.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::provider {
namespace {

constexpr auto kKindNames =
    std::to_array<std::string_view>({"stockout", "quota", "neverRegister", "neverReady", "noGpus",
                                     "preempt", "gpuFailure", "rpcDelay", "rpcError"});

/// The calls that name a group.
constexpr auto kGroupRpcs = std::to_array<std::string_view>(
    {kIncreaseSize, kDeleteNodes, kDecreaseTargetSize, "NodeGroupTargetSize", "NodeGroupNodes",
     "NodeGroupTemplateNodeInfo", "NodeGroupGetOptions"});

std::string decodeRpc(const Field& field) {
  const std::string given = field.string();
  for (const std::string_view rpc : kGroupRpcs) {
    if (rpc == given || rpc == "NodeGroup" + given) return std::string(rpc);
  }
  field.fail(fmt::format("{} is not a call that names a group; {}", quote(given),
                         suggest(given, kGroupRpcs)));
}

/// `field`, which only these kinds of fault may have.
Field onlyFor(const Field& field, FaultKind kind, FaultKind one, FaultKind other) {
  if (field && kind != one && kind != other) {
    field.fail(fmt::format("{} has no such setting; it is for {} and {}", nameOf(kind), nameOf(one),
                           nameOf(other)));
  }
  return field;
}

Value encodeDuration(const std::optional<Duration>& duration) {
  return duration ? Value(formatDuration(*duration)) : Value();
}

}  // namespace

std::span<const std::string_view> faultKindNames() {
  return kKindNames;
}

std::string_view nameOf(FaultKind kind) {
  return kKindNames.at(static_cast<std::size_t>(kind));
}

bool isResize(std::string_view rpc) {
  return rpc == kIncreaseSize || rpc == kDeleteNodes || rpc == kDecreaseTargetSize;
}

bool Fault::covers(std::string_view rpc) const {
  return rpcs.empty() ? isResize(rpc) : std::ranges::count(rpcs, rpc) > 0;
}

FaultKind decodeFaultKind(const Field& field) {
  const std::string given = field.required("a kind of fault, such as stockout").string();
  const auto* found = std::ranges::find(kKindNames, toLower(given), toLower);
  if (found == kKindNames.end())
    field.fail(fmt::format("there is no fault {}; {}", quote(given), suggest(given, kKindNames)));
  return static_cast<FaultKind>(found - kKindNames.begin());
}

Fault decodeFault(const Field& field) {
  using enum FaultKind;
  if (!field.isMap()) field.failExpecting("a fault, such as {kind: stockout, for: 1h}");
  field.allowOnly({"kind", "from", "for", "probability", "capacity", "delay", "rpcs"});
  Fault fault{decodeFaultKind(field["kind"])};
  if (const Field from = field["from"]) fault.from = from.duration();
  if (const Field length = field["for"]) fault.length = length.duration();
  if (fault.length == Duration::zero() && fault.kind != kPreempt)
    field["for"].failExpecting("a duration above zero; leave it out for a fault that never ends");
  if (const Field probability = field["probability"]) fault.probability = probability.number(0, 1);
  if (const Field capacity = onlyFor(field["capacity"], fault.kind, kStockout, kQuota))
    fault.capacity = capacity.integer(0, kMaxGroupSize);
  const Field delay = onlyFor(field["delay"], fault.kind, kRpcDelay, kPreempt);
  if (delay) fault.delay = delay.duration();
  if (fault.delay == Duration::zero()) delay.failExpecting("a duration above zero");
  fault.rpcs = onlyFor(field["rpcs"], fault.kind, kRpcDelay, kRpcError).each(decodeRpc);
  return fault;
}

Value encodeFault(const Fault& fault) {
  // Every digit is kept, so that it reads back equal.
  const Value probability(Value::Type::kNumber, fmt::format("{}", fault.probability));
  return Value::map({{"kind", nameOf(fault.kind)},
                     {"from", encodeDuration(fault.from)},
                     {"for", encodeDuration(fault.length)},
                     {"probability", fault.probability < 1 ? probability : Value()},
                     {"capacity", fault.capacity},
                     {"delay", encodeDuration(fault.delay)},
                     {"rpcs", Value::listOf(fault.rpcs, std::identity())}})
      .withoutEmpty();
}

std::string describe(const Fault& fault) {
  const Value fields = encodeFault(fault);
  std::vector<std::string> settings;
  for (std::size_t i = 1; i < fields.keys().size(); ++i) {
    const Value& value = fields.items()[i];
    settings.push_back(value.isList() ? fmt::format("on {}", fmt::join(fault.rpcs, " and "))
                                      : fields.keys()[i] + ' ' + value.text());
  }
  if (settings.empty()) return std::string(nameOf(fault.kind));
  return fmt::format("{} ({})", nameOf(fault.kind), fmt::join(settings, ", "));
}

}  // namespace gpuscale::provider
