#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "utilization/removal.h"

namespace gpuscale::utilization {

/// The nodes whose removal has failed. cluster-autoscaler tries each again after a timeout. Tries
/// that could only fail in the same way are left out here, and their rhythm is kept.
class Rests {
 public:
  Rests(Duration scanInterval, Duration timeout) : interval_(scanInterval), timeout_(timeout) {}

  /// Something that a verdict may depend on has changed.
  void noteChange() { ++version_; }

  /// The node itself has changed, since the last loop.
  void noteChange(estimator::NodeId id, Time now);

  /// Its next try is to be made in full.
  void doubt(estimator::NodeId id);

  /// `isSettled`: its pods change only with an event.
  void begin(estimator::NodeId id, Removal failure, bool isSettled, Time now);
  void erase(estimator::NodeId id);

  struct Due {
    std::vector<estimator::NodeId> over;
    /// These were short of room and are as they were. Each waits for renew() or doubt().
    std::vector<estimator::NodeId> toRenew;
  };

  /// The start of a loop.
  Due takeDue(Time now);
  /// Begins another rest if the node is still short of room. Otherwise it rests no more.
  bool renew(estimator::NodeId id, RemovalTrial& trial, Time now);
  void endLoop(Time now);

  /// Null if the node does not rest.
  [[nodiscard]] const std::vector<Blocker>* blockersOf(estimator::NodeId id) const;

  /// When a try is next due that could succeed.
  [[nodiscard]] std::optional<Time> nextChance() const;

 private:
  struct Rest {
    Time until;
    std::uint64_t version = 0;
    std::vector<Blocker> blockers;
    std::optional<Shortage> shortage;
    bool isPinned = false;       // By its own pods, so it is not in `due_`.
    bool awaitsRenewal = false;  // Nor is it then.

    /// As of `atVersion`, another try could only fail in the same way.
    [[nodiscard]] bool isFutile(std::uint64_t atVersion) const;
  };

  [[nodiscard]] Duration period() const;
  [[nodiscard]] Time afterIdleLoops(const Rest& rest, Time now) const;

  Duration interval_;
  Duration timeout_;
  absl::flat_hash_map<estimator::NodeId, Rest> rests_;
  std::set<std::pair<Time, estimator::NodeId>> due_;
  std::uint64_t version_ = 0;
  std::uint64_t versionAtLastLoop_ = 0;
  Time lastLoop_;
};

}  // namespace gpuscale::utilization
