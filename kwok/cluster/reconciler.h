#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <string>

#include <absl/container/node_hash_map.h>

#include "base/log.h"
#include "kwok/cluster/cluster.h"

namespace gpuscale::kwok {

/// How long the event of a create is waited for. None comes if the object is deleted again while
/// the watch is broken.
inline constexpr Duration kWatchPatience = std::chrono::seconds(10);

/// Brings things to their wanted state one step at a time, as Kubernetes' controllers do.
///
/// A step looks at how things are now, makes at most one change, and calls its Done, at once or
/// later. No two steps for one key overlap, and only so many run in all, so that one kind of write
/// can't crowd out another. A step that fails is tried again, ever less often.
template <typename Key>
class Reconciler {
 public:
  using Step = std::function<void(const Key&, Done)>;

  /// `activity` completes "failed to ..." in the log.
  Reconciler(Clock& clock, std::string activity, Step step, int maxRunning = 16)
      : clock_(&clock),
        activity_(std::move(activity)),
        step_(std::move(step)),
        maxRunning_(maxRunning) {}

  /// Has the step run for `key` soon. This replaces a time given to markAt.
  void mark(const Key& key) { markEntry(entryOf(key)); }

  /// Has the step run for `key` by `time`.
  void markAt(const Key& key, Time time) {
    if (Entry& entry = entryOf(key); !entry.marked) entry.timer.runBy(time);
  }

 private:
  static constexpr Duration kFirstRetry = std::chrono::milliseconds(100);
  static constexpr Duration kSlowestRetry = std::chrono::seconds(10);

  /// It stays for as long as it is marked, running or waited for.
  struct Entry {
    Entry(Reconciler& owner, Key itsKey)
        : key(std::move(itsKey)),
          timer(*owner.clock_, [&owner, this] { owner.markEntry(*this); }) {}

    Key key;
    Timer timer;
    Duration retryAfter = kFirstRetry;
    bool marked = false;
    bool running = false;
  };

  Entry& entryOf(const Key& key) { return entries_.try_emplace(key, *this, key).first->second; }

  void markEntry(Entry& entry) {
    entry.timer.cancel();
    if (std::exchange(entry.marked, true) || entry.running) return;
    queue_.push_back(&entry);
    pumpSoon();
  }

  void pumpSoon() {
    if (queue_.empty() || std::exchange(pumping_, true)) return;
    clock_->post(lifetime_.guard([this] { pump(); }));
  }

  void pump() {
    while (running_ < maxRunning_ && !queue_.empty()) {
      Entry& entry = *queue_.front();
      queue_.pop_front();
      entry.marked = false;
      entry.running = true;
      ++running_;
      // The key is copied, as the step may finish and so end the entry before it returns.
      step_(Key(entry.key),
            lifetime_.guard([this, &entry](const Status& status) { finish(entry, status); }));
    }
    pumping_ = false;
  }

  void finish(Entry& entry, const Status& status) {
    entry.running = false;
    --running_;
    if (status.ok()) {
      entry.retryAfter = kFirstRetry;
    } else {
      report(status);
      markAt(entry.key, clock_->now() + entry.retryAfter);
      entry.retryAfter = std::min(2 * entry.retryAfter, kSlowestRetry);
    }
    if (entry.marked) {
      queue_.push_back(&entry);
    } else if (!entry.timer.isSet()) {
      entries_.erase(entries_.find(entry.key));
    }
    pumpSoon();
  }

  void report(const Status& status) {
    // These only mean that a watch is a moment behind.
    const bool isRace =
        status.code == Status::Code::kConflict || status.code == Status::Code::kAlreadyExists;
    if (isRace || clock_->now() < quietUntil_) return;
    quietUntil_ = clock_->now() + kSlowestRetry;
    log::warning("failed to " + activity_ + ", and will try again: " + status.message);
  }

  Clock* clock_;
  std::string activity_;
  Step step_;
  int maxRunning_;
  absl::node_hash_map<Key, Entry> entries_;
  std::deque<Entry*> queue_;
  int running_ = 0;
  bool pumping_ = false;
  Time quietUntil_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
