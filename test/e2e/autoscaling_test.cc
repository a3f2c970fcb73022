// A GPU group on a real control plane, scaled by a real cluster-autoscaler and by the daemon
// itself.

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "kube/small_kinds.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

/// cluster-autoscaler's timers, shortened so that a cycle takes seconds.
std::vector<std::string> quickFlags() {
  return {"--scan-interval=1s",
          "--bypassed-scheduler-names=none",
          "--scale-down-delay-after-add=0s",
          "--scale-down-delay-after-failure=1s",
          "--unremovable-node-recheck-timeout=1s",
          "--node-delete-delay-after-taint=1s"};
}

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

  /// How many instances the group has ever been asked for.
  std::string everRequested(const std::string& group) {
    for (const auto& map : plane().list<kube::ConfigMap>(Kind::kConfigMap)) {
      if (map->meta.name == "gpuscale-" + group) return std::string(map->data.get("nextNumber"));
    }
    return "no record";
  }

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
    EXPECT_EQ(everRequested("t4"), "3");
    EXPECT_EQ(everRequested("cpu"), "0");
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
    const char* program = std::getenv("CLUSTER_AUTOSCALER_BIN");
    if (program == nullptr || *program == '\0') {
      GTEST_SKIP() << "NOT TESTED against cluster-autoscaler: set CLUSTER_AUTOSCALER_BIN to one";
    }
    program_ = program;
    Cycle::SetUp();
  }

  void TearDown() override {
    if (autoscaler_ && HasFailure())
      std::cerr << "The autoscaler's log:\n" << autoscaler_->errors();
    autoscaler_.reset();
  }

  void startAutoscaler(const Daemon& daemon, const std::string& expander) {
    Command command{quickFlags()};
    command.arguments.insert(
        command.arguments.begin(),
        {program_, "--cloud-provider=externalgrpc", "--kubeconfig=" + plane().kubeconfig(),
         "--cloud-config=" + files().write("cloud.yaml", "address: \"" + daemon.address() + "\"\n"),
         "--address=127.0.0.1:0", "--leader-elect=false", "--expander=" + expander});
    autoscaler_ = std::make_unique<Process>(command);
  }

 private:
  std::string program_;
  std::unique_ptr<Process> autoscaler_;
};

TEST_F(LiveStockAutoscaler, TakesAGpuGroupFromZeroToThreeToZero) {
  const Daemon daemon(serveArguments());
  startAutoscaler(daemon, "least-waste");
  ASSERT_NO_FATAL_FAILURE(scaleUpToThree());
  drainToOne();
  scaleDownToZero();
}

TEST_F(LiveStockAutoscaler, ChoosesByThePricesThatItIsTold) {
  const Daemon daemon(
      {"--kubeconfig", plane().kubeconfig(), "-g", files().write("groups.yaml", groupFile(R"(
- {name: dear, maxSize: 9, pricePerHour: 9, resources: {cpu: 2, memory: 8Gi}}
- {name: cheap, maxSize: 9, pricePerHour: 1, resources: {cpu: 2, memory: 64Gi}})"))});
  startAutoscaler(daemon, "price");
  plane().create(pod("p", "cpu: 2, memory: 8Gi", {kToleratesKwok}));
  ASSERT_TRUE(eventually([&] { return plane().countRunningPods() == 1; }));
  EXPECT_EQ(everRequested("cheap"), "1");
  EXPECT_EQ(everRequested("dear"), "0");
}

class LiveAutoscale : public Cycle {
 protected:
  std::vector<std::string> autoscaleArguments() {
    std::vector<std::string> arguments = serveArguments();
    arguments.emplace_back("--autoscale");
    for (const std::string& flag : quickFlags()) arguments.push_back("--autoscaler-flag=" + flag);
    return arguments;
  }
};

TEST_F(LiveAutoscale, TakesAGpuGroupFromZeroToThreeToZero) {
  const Daemon daemon(autoscaleArguments());
  ASSERT_NO_FATAL_FAILURE(scaleUpToThree());
  drainToOne();
  scaleDownToZero();
  EXPECT_THAT(daemon.log(),
              AllOf(HasSubstr("draining and removing it"), Not(HasSubstr("warning"))));
}

TEST_F(LiveAutoscale, CarriesOnAfterItIsKilled) {
  Daemon first(autoscaleArguments());
  ASSERT_NO_FATAL_FAILURE(scaleUpToThree());
  first.stop(SIGKILL);
  const Daemon second(autoscaleArguments());
  scaleDownToZero();
}

}  // namespace
}  // namespace gpuscale::test
