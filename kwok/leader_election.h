#pragma once

#include <functional>
#include <string>

#include "kube/small_kinds.h"
#include "kwok/cluster/cluster.h"

namespace gpuscale::kwok {

struct ElectionOptions {
  kube::Key lease;
  std::string identity;                               ///< No other candidate has it, nor had it.
  Duration leaseDuration = std::chrono::seconds(15);  ///< In whole seconds.
};

/// Takes part in an election through a Lease, by the rules of Kubernetes' own components.
///
/// The leader renews the Lease five times in its duration, and steps down when two thirds of that
/// have passed with no renewal. Another takes over once it has seen the Lease unchanged for the
/// whole duration. So the candidates' clocks need not agree.
class LeaderElection {
 public:
  /// `onChange` hears of each gain and each loss of the lead.
  LeaderElection(Clock& clock, Cluster& cluster, ElectionOptions options,
                 std::function<void(bool leads)> onChange);

  /// It reads the clock, so it is right even in a process that has just been resumed.
  [[nodiscard]] bool leads() const { return clock_->now() < leadsUntil_; }

  /// Leaves the election without a call of `onChange`, and frees the Lease for the next at once.
  void resign(const Done& done);

 private:
  void look();
  void consider(const std::shared_ptr<const kube::Lease>& lease);
  void claim();
  void stepDownIfLate();
  void lookAgain(const Status& status);

  Clock* clock_;
  Cluster* cluster_;
  ElectionOptions options_;
  std::function<void(bool)> onChange_;
  std::shared_ptr<const kube::Lease> seen_;  // Null while there is none.
  Time seenSince_;
  Time leadsUntil_ = Time::min();
  bool wasLeading_ = false;
  bool hasResigned_ = false;
  std::string lastProblem_;
  Timer next_;
  Timer deadline_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
