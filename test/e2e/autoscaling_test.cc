// A GPU group on a real control plane, scaled by a real cluster-autoscaler and by the daemon
// itself.

#include <csignal>

#include "kube/small_kinds.h"
#include "test/support/autoscalers.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

class Cycle : public Live {
 protected:
  /// The unneeded time is an override, so that the options RPC is what makes the cycle end.
  std::vector<std::string> serveArguments() {
    return {"--kubeconfig", plane().kubeconfig(), "-g", files().write("groups.yaml", groupFile(R"(
- {name: cpu, maxSize: 10, pricePerHour: 1, resources: {cpu: 8, memory: 32Gi}}
- name: t4
  maxSize: 10
  pricePerHour: 4
  resources: {cpu: 8, memory: 32Gi}
  gpu: {model: T4, count: 4}
  boot: {delay: 3s}
  autoscaling: {scaleDownUnneededTime: 5s})"))};
  }

  std::size_t nodeCount() { return plane().list<kube::Node>(Kind::kNode).size(); }

  void scaleUpToThree() {
    plane().create(
        workload("Deployment", "web", 12, "cpu: 1, nvidia.com/gpu: 1", {kToleratesKwok}));
    ASSERT_TRUE(eventually([&] { return plane().countRunningPods() == 12; }));
    EXPECT_EQ(nodeCount(), 3);
  }

  void scaleDownToZero() {
    plane().request("DELETE", "/apis/apps/v1/namespaces/default/deployments/web");
    EXPECT_TRUE(eventually(
        [&] { return nodeCount() == 0 && plane().list<kube::Pod>(Kind::kPod).empty(); }));
    EXPECT_TRUE(eventually([&] {
      return std::ranges::none_of(plane().list<kube::Lease>(Kind::kLease), [](const auto& lease) {
        return lease->meta.ns == "kube-node-lease";
      });
    }));
    EXPECT_EQ(everRequested(plane(), "t4"), "3");
    EXPECT_EQ(everRequested(plane(), "cpu"), "0");
  }

  /// Leaves one pod on each node, and waits for them to be brought together.
  void drainToOne() {
    std::set<std::string> seen;
    for (const kube::PodPtr& running : plane().list<kube::Pod>(Kind::kPod)) {
      if (!seen.insert(running->nodeName).second) continue;
      plane().request(
          "PATCH", "/api/v1/namespaces/default/pods/" + running->meta.name,
          R"({"metadata": {"annotations": {"controller.kubernetes.io/pod-deletion-cost": "9"}}})",
          "Content-Type: application/merge-patch+json");
    }
    plane().create(budget("web", "maxUnavailable: 1"));
    plane().request("PATCH", "/apis/apps/v1/namespaces/default/deployments/web",
                    R"({"spec": {"replicas": 3}})", "Content-Type: application/merge-patch+json");
    EXPECT_TRUE(eventually([&] { return nodeCount() == 1 && plane().countRunningPods() == 3; }));
  }
};

class LiveStockAutoscaler : public Cycle {
 protected:
  void SetUp() override {
    if (!StockAutoscaler::isThere()) GTEST_SKIP() << StockAutoscaler::kAbsent;
    Cycle::SetUp();
  }
};

TEST_F(LiveStockAutoscaler, TakesAGpuGroupFromZeroToThreeToZero) {
  const Daemon daemon(serveArguments());
  const StockAutoscaler autoscaler(plane(), daemon.address(), {});
  ASSERT_NO_FATAL_FAILURE(scaleUpToThree());
  drainToOne();
  scaleDownToZero();
}

TEST_F(LiveStockAutoscaler, ChoosesByThePricesThatItIsTold) {
  const Daemon daemon(
      {"--kubeconfig", plane().kubeconfig(), "-g", files().write("groups.yaml", groupFile(R"(
- {name: dear, maxSize: 9, pricePerHour: 9, resources: {cpu: 2, memory: 8Gi}}
- {name: cheap, maxSize: 9, pricePerHour: 1, resources: {cpu: 2, memory: 64Gi}})"))});
  const StockAutoscaler autoscaler(plane(), daemon.address(), {"--expander=price"});
  plane().create(pod("p", "cpu: 2, memory: 8Gi", {kToleratesKwok}));
  ASSERT_TRUE(eventually([&] { return plane().countRunningPods() == 1; }));
  EXPECT_EQ(everRequested(plane(), "cheap"), "1");
  EXPECT_EQ(everRequested(plane(), "dear"), "0");
}

using LiveAutoscale = Cycle;

TEST_F(LiveAutoscale, TakesAGpuGroupFromZeroToThreeToZero) {
  const Daemon daemon(withOwnLoop(serveArguments()));
  ASSERT_NO_FATAL_FAILURE(scaleUpToThree());
  drainToOne();
  scaleDownToZero();
  EXPECT_THAT(daemon.log(),
              AllOf(HasSubstr("draining and removing it"), Not(HasSubstr("warning"))));
}

TEST_F(LiveAutoscale, CarriesOnAfterItIsKilled) {
  Daemon first(withOwnLoop(serveArguments()));
  ASSERT_NO_FATAL_FAILURE(scaleUpToThree());
  first.stop(SIGKILL);
  const Daemon second(withOwnLoop(serveArguments()));
  scaleDownToZero();
}

}  // namespace
}  // namespace gpuscale::test
