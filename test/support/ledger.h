#pragma once

#include <cstdint>
#include <set>
#include <string>

#include <fmt/format.h>

namespace gpuscale::test {

/// What a caller may rightly expect of one group, from the answers to its resizes. One that got no
/// good answer may have taken effect or not.
class ResizeLedger {
 public:
  void increased(std::int64_t delta, bool isAcknowledged) {
    fewestAdded_ += isAcknowledged ? delta : 0;
    mostAdded_ += delta;
  }

  void removed(std::int64_t number, bool isAcknowledged) {
    (isAcknowledged ? gone_ : maybeGone_).insert(number);
  }

  /// What is wrong with a group that has these instances, or "". They become the new certainty.
  std::string check(const std::set<std::int64_t>& instances) {
    std::int64_t added = 0;
    for (const std::int64_t number : instances) {
      if (gone_.contains(number)) return fmt::format("{} was deleted, and is there", number);
      added += known_.erase(number) == 0 ? 1 : 0;
    }
    for (const std::int64_t number : known_) {
      if (!gone_.contains(number) && !maybeGone_.contains(number))
        return fmt::format("{} is lost", number);
      gone_.insert(number);
    }
    if (added < fewestAdded_ || added > mostAdded_)
      return fmt::format("{} were added; expected {} to {}", added, fewestAdded_, mostAdded_);
    known_ = instances;
    maybeGone_.clear();
    fewestAdded_ = mostAdded_ = 0;
    return "";
  }

  /// The instances as of the last check. Only these may be removed.
  [[nodiscard]] const std::set<std::int64_t>& known() const { return known_; }

 private:
  std::set<std::int64_t> known_;
  std::set<std::int64_t> gone_;
  std::set<std::int64_t> maybeGone_;
  std::int64_t fewestAdded_ = 0;
  std::int64_t mostAdded_ = 0;
};

}  // namespace gpuscale::test
