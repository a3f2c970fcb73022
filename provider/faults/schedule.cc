#include "provider/faults/schedule.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "base/error.h"
#include "base/random.h"

namespace gpuscale::provider {
namespace {

using Source = ArmedFault::Source;

constexpr auto kSourceNames = std::to_array<std::string_view>({"file", "command", "cleared"});

Value encodeArmed(const ArmedFault& armed) {
  return Value::map({{"fault", encodeFault(armed.fault)},
                     {"origin", formatMicroTimestamp(armed.origin)},
                     {"source", kSourceNames.at(static_cast<std::size_t>(armed.source))},
                     {"struck", armed.hasStruck ? Value(true) : Value()}})
      .withoutEmpty();
}

ArmedFault decodeArmed(const Field& field) {
  const auto* source = std::ranges::find(kSourceNames, field["source"].string());
  if (source == kSourceNames.end()) field["source"].failExpecting("file, command or cleared");
  return {decodeFault(field["fault"]), field["origin"].required("a time").timestampOr({}),
          static_cast<Source>(source - kSourceNames.begin()), field["struck"].booleanOr(false)};
}

}  // namespace

Time ArmedFault::end() const {
  if (fault.length) return start() + *fault.length;
  const bool strikesOnce = fault.kind == FaultKind::kPreempt && !fault.delay &&
                           (fault.from || source == Source::kCommand);
  return strikesOnce ? start() : Time::max();
}

void arm(FaultSchedule& schedule, std::span<const Fault> inFile, Time now) {
  FaultSchedule old = std::exchange(schedule, {});
  for (const Fault& fault : inFile) {
    const auto known = std::ranges::find_if(old, [&](const ArmedFault& armed) {
      return armed.source != Source::kCommand && armed.fault == fault;
    });
    schedule.push_back(known != old.end() ? *known : ArmedFault{fault, now});
    if (known != old.end()) old.erase(known);
  }
  std::ranges::copy_if(old, std::back_inserter(schedule),
                       [](const ArmedFault& armed) { return armed.source == Source::kCommand; });
}

std::optional<Time> nextEdge(const FaultSchedule& schedule, Time now) {
  Time next = Time::max();
  for (const ArmedFault& armed : schedule) {
    for (const Time edge : {armed.start(), armed.end()}) {
      if (edge > now && armed.source != Source::kCleared) next = std::min(next, edge);
    }
  }
  return next == Time::max() ? std::nullopt : std::optional(next);
}

std::string encodeSchedule(const FaultSchedule& schedule) {
  return toCompactJson(Value::listOf(schedule, encodeArmed));
}

std::optional<FaultSchedule> decodeSchedule(std::string_view text) {
  if (text.empty()) return FaultSchedule();
  try {
    const Document document = readDocument(text, {"faults"});
    return Field(document).each(decodeArmed);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool FaultDice::hits(const ArmedFault& armed, std::int64_t number) const {
  if (armed.fault.probability >= 1) return true;
  // A command that is given twice must not spare the same instances twice.
  const Time salt = armed.source == Source::kCommand ? armed.origin : Time();
  return Random(seed_, fmt::format("{}/{}/{}/{}", group_, describe(armed.fault),
                                   salt.time_since_epoch().count(), number))
      .chance(armed.fault.probability);
}

bool FaultDice::anyHits(const FaultSchedule& schedule, FaultKind kind, std::int64_t number,
                        Time now) const {
  return std::ranges::any_of(schedule, [&](const ArmedFault& armed) {
    return armed.fault.kind == kind && armed.isOn(now) && hits(armed, number);
  });
}

}  // namespace gpuscale::provider
