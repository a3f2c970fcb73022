#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kwok/cluster/memory_cluster.h"
#include "simulator/scenario/scenario.h"

namespace gpuscale::simulator {

/// On a pod: the key under which a result lists it, where its owners would not give that.
inline constexpr const char* kWorkloadAnnotation = "gpuscale/workload";

/// "default/job/train", or "default/vcjob/train" for a Volcano Job.
std::string workloadKey(const kube::ObjectId& id);

/// Does to a cluster what a scenario says, when it says so. Steps that fall on one moment go in the
/// order of the file. A step that can't be done throws InputError, out of the clock's loop.
class Player {
 public:
  /// Creates what exists before time zero, which is now. `scenario` must outlive it.
  Player(kwok::Clock& clock, kwok::MemoryCluster& cluster, const Scenario& scenario);

  [[nodiscard]] bool isDone() const { return due_.empty(); }
  [[nodiscard]] Time lastPlayed() const { return lastPlayed_; }

 private:
  void scheduleNext(std::size_t index);
  void playNext();
  void play(const Step& step, const Apply& apply, std::int64_t turn);
  void play(const Step& step, const Scale& scale, std::int64_t turn);
  void play(const Step& step, const Delete& deletion, std::int64_t turn);
  void play(const Step& step, const Trace& trace, std::int64_t turn);
  void startRun(const std::shared_ptr<kube::Object>& object, const std::optional<Duration>& runFor);
  void createUnderFreeName(const std::shared_ptr<kube::Object>& object);

  kwok::Clock* clock_;
  kwok::MemoryCluster* cluster_;
  const Scenario* scenario_;
  Time start_;
  Time lastPlayed_;
  std::vector<std::int64_t> turns_;  // How often each step has been played.
  std::set<std::pair<Time, std::size_t>> due_;
  std::map<kube::ObjectId, std::vector<std::string>> runs_;  // The names of a Job's or Pod's runs.
  kwok::Timer timer_;
};

}  // namespace gpuscale::simulator
