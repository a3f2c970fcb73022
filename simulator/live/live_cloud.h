#pragma once

#include <memory>
#include <optional>
#include <set>

#include "autoscaler/loop/loop.h"
#include "kwok/kubelet/node_keeper.h"
#include "kwok/kubelet/pod_runner.h"
#include "kwok/vgpu_handshake.h"
#include "provider/grpc/server.h"
#include "simulator/live/live.h"
#include "simulator/live/waiter.h"

namespace gpuscale::simulator {

/// What the daemon would do, for the length of one live run: the provider behind its port or under
/// the loop, and the kubelet. Its calls throw SystemError.
class LiveCloud {
 public:
  /// The references must outlive it.
  LiveCloud(kwok::RealClock& clock, kwok::Cluster& cluster, Waiter& waiter,
            const Scenario& scenario, const LiveOptions& options);
  LiveCloud(const LiveCloud&) = delete;
  LiveCloud& operator=(const LiveCloud&) = delete;
  ~LiveCloud();

  /// Refuses a cluster on which a daemon, or another run, has one of the groups.
  void claimGroups();

  /// Returns once the groups have their initial nodes, and the autoscaler has seen their devices.
  void awaitAutoscaler();

  /// Time zero, from which the faults count.
  void begin(Witness& witness, Warnings& warnings);

  /// Null unless gpuscale's own loop decides.
  autoscaler::Loop* loop() { return loop_ ? &*loop_ : nullptr; }

  [[nodiscard]] bool isOurs(const kube::Node& node) const;

  /// Stops deciding and serving. The kubelet goes on.
  void close();
  /// One round of deleting the nodes, slices, records and classes. True if there were none left.
  bool sweep();

 private:
  void open(provider::NodeGroups groups, bool primes, provider::Observer observer);
  [[nodiscard]] bool isLeftOver(const kube::ObjectPtr& object);

  kwok::RealClock* clock_;
  kwok::Cluster* cluster_;
  Waiter* waiter_;
  const Scenario* scenario_;
  const LiveOptions* options_;
  std::optional<kwok::NodeKeeper> nodeKeeper_;
  std::optional<kwok::PodRunner> podRunner_;
  std::optional<kwok::VgpuHandshake> vgpuHandshake_;
  std::unique_ptr<provider::Provider> provider_;
  std::optional<autoscaler::Loop> loop_;
  std::unique_ptr<provider::Server> server_;
  std::int64_t refreshes_ = 0;
  bool hasOpened_ = false;
  std::set<std::string> newClasses_;
  std::set<std::string> deletedNodes_;
};

}  // namespace gpuscale::simulator
