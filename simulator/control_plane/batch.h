#pragma once

#include <functional>
#include <set>
#include <utility>

#include "kwok/clock/clock.h"

namespace gpuscale::simulator {

/// Collects keys, and hands each to a controller once the in-memory cluster is at rest. The
/// controller has then seen the outcome of all its earlier writes, and needs no book of
/// expectations.
template <typename Key>
class Batch {
 public:
  Batch(kwok::Clock& clock, std::function<void(const Key&)> sync)
      : clock_(&clock), timer_(clock, [this, sync = std::move(sync)] {
          for (const Key& key : std::exchange(keys_, {})) sync(key);
        }) {}

  void add(const Key& key) {
    keys_.insert(key);
    timer_.runBy(clock_->now());
  }

 private:
  kwok::Clock* clock_;
  std::set<Key> keys_;
  kwok::Timer timer_;
};

}  // namespace gpuscale::simulator
