#include "simulator/result/timeline.h"

#include <algorithm>

namespace gpuscale::simulator {

void Timeline::add(Duration at, Topic topic, const std::string& text) {
  Thread& thread = threads_[topic];
  const std::int64_t number = total_++;
  if (thread.count++ % thread.stride != 0) return;
  if (thread.entries.size() == kMostPerTopic) {
    for (std::size_t i = 1; i < kMostPerTopic / 2; ++i)
      thread.entries[i] = std::move(thread.entries[2 * i]);
    thread.entries.resize(kMostPerTopic / 2);
    thread.stride *= 2;
  }
  thread.entries.push_back({at, topic, text, number});
}

std::vector<Timeline::Entry> Timeline::entries() const {
  std::vector<Entry> all;
  for (const auto& [topic, thread] : threads_)
    all.insert(all.end(), thread.entries.begin(), thread.entries.end());
  std::ranges::sort(all, {}, &Entry::number);
  return all;
}

}  // namespace gpuscale::simulator
