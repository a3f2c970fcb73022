#pragma once

#include <deque>
#include <string>

#include "kube/small_kinds.h"
#include "kwok/cluster/cluster.h"

namespace gpuscale::kwok {

/// Writes Kubernetes Events, one at a time. They are only notes, so one that fails is not tried
/// again, and those beyond a backlog of a thousand are dropped.
class EventWriter {
 public:
  EventWriter(Clock& clock, Cluster& cluster) : clock_(&clock), cluster_(&cluster) {}

  void warn(const kube::Object& about, std::string reason, std::string message);

 private:
  void writeNext();

  Clock* clock_;
  Cluster* cluster_;
  std::deque<std::shared_ptr<kube::Event>> backlog_;  // The first is on its way.
  std::int64_t serial_ = 0;
  bool isFailing_ = false;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
