#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "estimator/journal.h"
#include "utilization/blocker.h"

namespace gpuscale::utilization {

/// The nodes that could be removed, each with its timer.
class UnneededNodes {
 public:
  struct Entry {
    Time since;
    Time ripeAt;
    bool needsDrain = false;
    bool isRisky = false;
    std::vector<Blocker> awaited;  ///< While there are any, it is not ripe.
  };

  /// Empty nodes come first, and drains that risk a budget last.
  struct Ripe {
    bool needsDrain = false;
    bool isRisky = false;
    estimator::NodeId id = 0;

    std::strong_ordering operator<=>(const Ripe&) const = default;
  };

  void put(estimator::NodeId id, Entry entry);
  void erase(estimator::NodeId id);

  /// Null if the node is needed.
  [[nodiscard]] const Entry* find(estimator::NodeId id) const;
  [[nodiscard]] const std::map<estimator::NodeId, Entry>& all() const { return entries_; }

  /// Counts as ripe all whose time has come.
  void ripen(Time now);
  [[nodiscard]] const std::set<Ripe>& ripe() const { return ripe_; }
  /// When the next will be.
  [[nodiscard]] std::optional<Time> nextRipening() const;

  /// The nodes that have come or gone since the last call.
  std::vector<estimator::NodeId> takeFlipped() { return std::exchange(flipped_, {}); }

 private:
  void unlist(estimator::NodeId id, const Entry& entry);

  std::map<estimator::NodeId, Entry> entries_;
  std::set<std::pair<Time, estimator::NodeId>> ripening_;
  std::set<Ripe> ripe_;
  std::vector<estimator::NodeId> flipped_;
};

}  // namespace gpuscale::utilization
