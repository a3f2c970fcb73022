#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kwok/clock/clock.h"
#include "simulator/scenario/scenario.h"
#include "simulator/scenario/stage.h"

namespace gpuscale::simulator {

/// Does on a Stage what a scenario's steps say, when they say so. Steps that fall on one moment go
/// in the order of the file. A step that can't be done throws InputError, out of the clock's loop.
class Player {
 public:
  /// Time zero is now. The references must outlive it.
  Player(kwok::Clock& clock, Stage& stage, const Scenario& scenario);

  [[nodiscard]] bool isDone() const { return due_.empty(); }
  [[nodiscard]] Time lastPlayed() const { return lastPlayed_; }

 private:
  /// How far one step has come. Each has its own chance, so that an edit to one shifts no other.
  struct Cursor {
    Timetable timetable;
    Random runTimes;
    std::size_t turn = 0;
  };

  /// The runs of one Job or Pod, since it was last deleted.
  struct Runs {
    std::string workload;
    std::int64_t count = 0;
    std::vector<std::string> names;  // Kept only if some step deletes it.
  };

  void scheduleNext(std::size_t index);
  void playNext();
  void play(const Step& step, const Apply& apply, Cursor& cursor);
  void play(const Step& step, const Scale& scale, Cursor& cursor);
  void play(const Step& step, const Delete& deletion, Cursor& cursor);
  void play(const Step& step, const Trace& trace, Cursor& cursor);
  void startRun(const kube::ObjectPtr& manifest, const std::optional<Duration>& runFor);

  kwok::Clock* clock_;
  Stage* stage_;
  const Scenario* scenario_;
  Time start_;
  Time lastPlayed_;
  std::vector<Cursor> cursors_;
  std::set<std::pair<Time, std::size_t>> due_;
  std::set<kube::ObjectId> everDeleted_;
  std::map<kube::ObjectId, Runs> runs_;
  kwok::Timer timer_;
};

/// The scenario's duration, or else when its last step is likely to be played.
Duration likelySpanOf(const Scenario& scenario);

}  // namespace gpuscale::simulator
