#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "provider/faults/fault.h"

namespace gpuscale::provider {

/// A fault with the time from which it counts.
struct ArmedFault {
  enum class Source : std::uint8_t {
    kFile,
    kCommand,
    kCleared,  ///< The file's, and switched off by a command. It is kept so that it stays off.
  };

  Fault fault;
  Time origin;
  Source source = Source::kFile;
  bool hasStruck = false;  ///< A preempt has taken the nodes that there were at its start.

  [[nodiscard]] Time start() const { return origin + fault.from.value_or(Duration()); }
  /// Time::max() if it never ends. A preempt with a moment, and no length or delay, strikes once.
  [[nodiscard]] Time end() const;
  [[nodiscard]] bool isOn(Time now) const {
    return source != Source::kCleared && start() <= now && now < end();
  }
  [[nodiscard]] bool isYetToStrike() const {
    return fault.kind == FaultKind::kPreempt && source != Source::kCleared && !hasStruck;
  }
};

using FaultSchedule = std::vector<ArmedFault>;

/// Makes the file's part of `schedule` match `inFile`. A fault that is there keeps its origin.
void arm(FaultSchedule& schedule, std::span<const Fault> inFile, Time now);

/// The first time after `now` at which a fault starts or ends.
std::optional<Time> nextEdge(const FaultSchedule& schedule, Time now);

/// As JSON. Decoding gives nothing for text that is damaged.
std::string encodeSchedule(const FaultSchedule& schedule);
std::optional<FaultSchedule> decodeSchedule(std::string_view text);

/// Says whom a fault hits. The answer depends on nothing but the seed, the group, the fault and the
/// number, so it is the same after a restart, and in a simulation.
class FaultDice {
 public:
  FaultDice(std::uint64_t seed, std::string group) : seed_(seed), group_(std::move(group)) {}

  /// `number` is an instance's, or counts calls.
  [[nodiscard]] bool hits(const ArmedFault& armed, std::int64_t number) const;

  /// True if a fault of this kind is on, and hits.
  [[nodiscard]] bool anyHits(const FaultSchedule& schedule, FaultKind kind, std::int64_t number,
                             Time now) const;

 private:
  std::uint64_t seed_;
  std::string group_;
};

}  // namespace gpuscale::provider
