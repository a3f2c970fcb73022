#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpuscale {

/// A seeded source (SplitMix64) that gives the same numbers on every platform, which the standard
/// distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// A source for one named part of a run, so that its draws do not shift those of the others.
  Random(std::uint64_t seed, std::string_view part) : state_(seed) {
    for (const char c : part) state_ = next() ^ static_cast<unsigned char>(c);
  }

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  /// A number from 0 to `bound - 1`. `bound` is positive.
  std::size_t below(std::size_t bound) { return next() % bound; }

  /// At least 0, and below 1.
  double fraction() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// True in that share of calls: never for 0, and always for 1.
  bool chance(double probability) { return fraction() < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace gpuscale
