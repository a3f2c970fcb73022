#include "simulator/result/level.h"

#include <algorithm>

namespace gpuscale::simulator {
namespace {

constexpr std::int64_t kMostSamples = 1024;

}  // namespace

Duration sampleStepFor(Duration span) {
  Duration step = Duration(std::chrono::seconds(15)) / 16;  // It doubles to round numbers.
  while (span > kMostSamples * step) step *= 2;
  return step;
}

void Level::change(std::int64_t by, Time now) {
  holdUntil(now);
  value_ += by;
  peak_ = std::max(peak_, value_);
}

double Level::hoursUntil(Time end) const {
  const Int128 area = area_ + (Int128{value_} * (end - since_).count());
  return static_cast<double>(area) / static_cast<double>(Duration(std::chrono::hours(1)).count());
}

Series Level::seriesUntil(Time end, double unit) const {
  Level ended = *this;
  ended.holdUntil(end);
  Series series;
  Duration left = ended.since_ - start_;
  for (const Bucket& bucket : ended.buckets_) {
    const auto length = static_cast<double>(std::min(left, ended.step_).count());
    series.push_back({static_cast<double>(bucket.peak) / unit,
                      static_cast<double>(bucket.area) / length / unit});
    left -= ended.step_;
  }
  return series;
}

void Level::holdUntil(Time now) {
  for (; now - start_ > kMostSamples * step_; step_ *= 2) {
    buckets_.resize(divideUp<std::size_t>(buckets_.size(), 2) * 2);
    for (std::size_t i = 0; i < buckets_.size(); i += 2) {
      buckets_[i / 2] = {std::max(buckets_[i].peak, buckets_[i + 1].peak),
                         buckets_[i].area + buckets_[i + 1].area};
    }
    buckets_.resize(buckets_.size() / 2);
  }
  while (since_ < now) {
    const std::int64_t index = (since_ - start_) / step_;
    const Time until = std::min(now, start_ + ((index + 1) * step_));
    const Int128 area = Int128{value_} * (until - since_).count();
    buckets_.resize(index + 1);
    buckets_.back() = {std::max(buckets_.back().peak, value_), buckets_.back().area + area};
    area_ += area;
    since_ = until;
  }
}

}  // namespace gpuscale::simulator
