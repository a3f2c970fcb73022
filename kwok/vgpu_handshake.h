#pragma once

#include <string>

#include "kube/node.h"
#include "kwok/cluster/reconciler.h"

namespace gpuscale::kwok {

/// Writes the sign of life that Volcano's vGPU plugin gives its scheduler.
void reportVgpus(kube::Node& node, Time now);

/// Answers Volcano's scheduler for every fake node with vGPUs, so that it goes on using their
/// cards. It writes nothing until a scheduler asks.
class VgpuHandshake {
 public:
  /// The scheduler waits a minute, and asks again as soon as it is answered. So an answer that came
  /// at once would have the two write without pause.
  static constexpr Duration kPause = std::chrono::seconds(20);

  VgpuHandshake(Clock& clock, Cluster& cluster);

 private:
  void onNode(const kube::NodePtr& before, const kube::NodePtr& after);
  void answer(const std::string& name, const Done& done);

  Clock* clock_;
  Cluster* cluster_;
  Reconciler<std::string> nodes_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
