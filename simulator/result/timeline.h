#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "autoscaler/loop/topic.h"
#include "base/time.h"

namespace gpuscale::simulator {

using autoscaler::Topic;

/// The decisions of a run, in bounded memory: a topic that has too many is thinned out evenly.
class Timeline {
 public:
  static constexpr std::size_t kMostPerTopic = 8000;

  struct Entry {
    Duration at{};
    Topic topic = Topic::kScaleUp;
    std::string text;
    std::int64_t number = 0;  ///< Among all that were added.
  };

  void add(Duration at, Topic topic, const std::string& text);

  /// In the order in which they came.
  [[nodiscard]] std::vector<Entry> entries() const;
  /// With those that were left out.
  [[nodiscard]] std::int64_t total() const { return total_; }

 private:
  struct Thread {
    std::vector<Entry> entries;
    std::int64_t count = 0;
    std::int64_t stride = 1;
  };

  std::map<Topic, Thread> threads_;
  std::int64_t total_ = 0;
};

}  // namespace gpuscale::simulator
