#pragma once

#include <deque>
#include <map>

#include "kwok/cluster/intercepted_cluster.h"

namespace gpuscale::kwok {

/// Bounds the writes in flight, however many groups there are. Each kind has a lane of its own, so
/// a burst of Nodes never holds up a Lease or a resize.
class WriteLanes {
 public:
  static constexpr int kWidth = 64;

  /// `mayWrite` is asked as each write is about to leave. One that may not fails.
  WriteLanes(Clock& clock, Cluster& inner, std::function<bool()> mayWrite);

  Cluster& cluster() { return cluster_; }

 private:
  struct Lane {
    int inFlight = 0;
    std::deque<std::pair<InterceptedCluster::Send, Done>> waiting;
  };

  void advance(Lane& lane);

  Clock* clock_;
  std::function<bool()> mayWrite_;
  std::map<kube::Kind, Lane> lanes_;
  InterceptedCluster cluster_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
