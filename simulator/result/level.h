#pragma once

#include <cstdint>
#include <vector>

#include "base/integers.h"
#include "base/time.h"

namespace gpuscale::simulator {

/// A count over one interval. Values that lasted for no time are not in it.
struct Sample {
  double peak = 0;
  double mean = 0;
};

using Series = std::vector<Sample>;

/// The length of the intervals in which a run of `span` is sampled: there are at most 1,024.
Duration sampleStepFor(Duration span);

/// A count that changes over time, the area under it, and its course in bounded memory.
class Level {
 public:
  explicit Level(Time start) : start_(start), since_(start) {}

  void change(std::int64_t by, Time now);

  [[nodiscard]] std::int64_t value() const { return value_; }
  [[nodiscard]] std::int64_t peak() const { return peak_; }
  [[nodiscard]] double hoursUntil(Time end) const;

  /// In `unit`s, at the sampleStepFor() the run. The last interval may be shorter.
  [[nodiscard]] Series seriesUntil(Time end, double unit = 1) const;

 private:
  struct Bucket {
    std::int64_t peak = 0;
    Int128 area = 0;
  };

  void holdUntil(Time now);

  Time start_;
  Time since_;
  std::int64_t value_ = 0;
  std::int64_t peak_ = 0;
  Int128 area_ = 0;
  Duration step_ = sampleStepFor({});
  std::vector<Bucket> buckets_;
};

}  // namespace gpuscale::simulator
