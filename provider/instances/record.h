#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "base/time.h"
#include "kube/string_map.h"
#include "provider/faults/schedule.h"
#include "provider/instances/number_set.h"

namespace gpuscale::provider {

/// All that must outlive the daemon about one group. Its nodes follow from this.
struct Record {
  NumberSet instances;  ///< Their count is the group's target size.

  /// Numbers are never reused, so one below this that is not an instance has been deleted.
  std::int64_t nextNumber = 0;

  /// When recent instances were asked for, by the first number of each request. Instances below the
  /// first entry have finished booting.
  std::map<std::int64_t, Time> requests;

  /// The instances that a fault hit when they were asked for. They stay so until they are deleted.
  std::map<FaultKind, NumberSet> fates;

  FaultSchedule faults;

  [[nodiscard]] std::optional<FaultKind> fateOf(std::int64_t number) const;
  [[nodiscard]] std::int64_t countOf(FaultKind fate) const;

  void erase(std::int64_t number);

  /// Time::min() for an instance that has finished booting.
  [[nodiscard]] Time requestedAt(std::int64_t number) const;

  void forgetRequestsBefore(Time time);

  /// As a ConfigMap's data. docs/architecture.md describes the format.
  [[nodiscard]] kube::StringMap encode() const;

  /// Empty for data that is damaged, or of a later version.
  static std::optional<Record> decode(const kube::StringMap& data);
};

}  // namespace gpuscale::provider
