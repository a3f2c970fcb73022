#pragma once

#include <functional>
#include <string>

#include "kwok/clock/real_clock.h"
#include "kwok/cluster/cluster.h"

namespace gpuscale::simulator {

/// Lets a live run be written as one thing after another: each call runs the event loop until what
/// it waits for has happened. It throws SystemError at the first SIGINT or SIGTERM.
class Waiter {
 public:
  explicit Waiter(kwok::RealClock& clock);

  /// False if `patience` runs out first.
  bool until(const std::function<bool()>& isMet, Duration patience = kLongestDuration);

  kwok::Status forCall(const std::function<void(kwok::Done)>& call);

  /// The same, and a failure throws a SystemError that says "cannot <what>".
  void forSuccess(const std::string& what, const std::function<void(kwok::Done)>& call);

  /// All objects of the kind, or none if the cluster does not serve it. Throws SystemError.
  std::vector<kube::ObjectPtr> list(kwok::Cluster& cluster, kube::Kind kind);

  /// From now on only a second signal has an effect, which ends the process.
  void ignoreSignal() { heedsSignal_ = false; }

 private:
  kwok::RealClock* clock_;
  bool isSignalled_ = false;
  bool heedsSignal_ = true;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
