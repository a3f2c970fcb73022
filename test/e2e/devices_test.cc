// DRA groups on a real control plane, scaled by a real cluster-autoscaler and by the daemon itself.

#include "test/support/devices.h"

#include <csignal>

#include <fmt/format.h>

#include "kube/small_kinds.h"
#include "test/support/autoscalers.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

constexpr const char* kDraGroups = R"(
- name: whole
  maxSize: 9
  resources: {cpu: 32, memory: 128Gi}
  gpu: {model: L4, count: 4, expose: dra}
  boot: {delay: 2s, gpuDelay: 3s}
- name: dynamic
  maxSize: 9
  resources: {cpu: 32, memory: 128Gi}
  gpu: {model: A100-40GB, count: 2, expose: dra, mig: {strategy: dynamic}}
  boot: {delay: 2s, gpuDelay: 3s}
- {name: cpu, maxSize: 9, resources: {cpu: 8, memory: 32Gi}})";

constexpr const char* kUnneededTime = "--scale-down-unneeded-time=3s";

class DraCycle : public Live {
 protected:
  std::vector<std::string> serveArguments(const std::string& listen = "127.0.0.1:0") {
    return {"--kubeconfig", plane().kubeconfig(),
            "-g",           files().write("groups.yaml", groupFile(kDraGroups)),
            "--listen",     listen};
  }

  /// Four pods fill a node of that group.
  void deploy(const std::string& group, int pods) {
    plane().create(
        claimTemplate(group, exactly(group == "whole" ? kWholeCard : mig("3g.20gb"))) +
        workload("Deployment", group, pods, "", {kToleratesKwok + (", " + fromTemplate(group))}));
  }

  void scale(const std::string& group, int pods) {
    plane().request("PATCH", "/apis/apps/v1/namespaces/default/deployments/" + group,
                    fmt::format(R"({{"spec": {{"replicas": {}}}}})", pods),
                    "Content-Type: application/merge-patch+json");
  }

  bool settlesAt(std::int64_t pods, std::size_t nodes) {
    return eventually([&] {
      return plane().countRunningPods() == pods &&
             plane().list<kube::Node>(Kind::kNode).size() == nodes;
    });
  }

  bool leavesNothingBehind() {
    return eventually([&] {
      const auto isGone = [&](Kind kind) { return plane().list<kube::Object>(kind).empty(); };
      const auto isOfANode = [](const auto& lease) { return lease->meta.ns == "kube-node-lease"; };
      return isGone(Kind::kNode) && isGone(Kind::kPod) && isGone(Kind::kResourceSlice) &&
             isGone(Kind::kResourceClaim) &&
             std::ranges::none_of(plane().list<kube::Lease>(Kind::kLease), isOfANode);
    });
  }
};

using LiveDraAutoscale = DraCycle;

TEST_F(LiveDraAutoscale, TakesWholeCardsAndDynamicMigFromZeroToThreeToZero) {
  deploy("whole", 12);
  deploy("dynamic", 12);
  const Daemon daemon(withOwnLoop(serveArguments(), {kUnneededTime}));
  ASSERT_TRUE(settlesAt(24, 6));
  scale("whole", 0);
  scale("dynamic", 0);
  EXPECT_TRUE(leavesNothingBehind());
  EXPECT_EQ(everRequested(plane(), "whole"), "3");
  EXPECT_EQ(everRequested(plane(), "dynamic"), "3");
  EXPECT_EQ(everRequested(plane(), "cpu"), "0");
  EXPECT_THAT(daemon.log(), Not(HasSubstr("warning")));
}

TEST_F(LiveDraAutoscale, BuysDraNodesForPodsThatAskForTheExtendedResource) {
  const Daemon daemon(withOwnLoop(serveArguments(), {kUnneededTime}));
  plane().create(workload("Deployment", "plain", 6, kOneGpu, {kToleratesKwok}));
  ASSERT_TRUE(settlesAt(6, 2));
  scale("plain", 0);
  EXPECT_TRUE(leavesNothingBehind());
  EXPECT_EQ(everRequested(plane(), "whole"), "2");
}

class LiveDraStockAutoscaler : public DraCycle {
 protected:
  void SetUp() override {
    if (!StockAutoscaler::isThere()) GTEST_SKIP() << StockAutoscaler::kAbsent;
    DraCycle::SetUp();
    // The control plane is 1.34, whose layout of counters later autoscalers can't read.
    if (StockAutoscaler::minorVersion() == 34) {
      group = "dynamic";
      flags_.insert(flags_.end(), {"--enable-dynamic-resource-allocation",
                                   "--feature-gates=DRAPartitionableDevices=true"});
    }
  }

  std::unique_ptr<StockAutoscaler> start(const Daemon& daemon) {
    return std::make_unique<StockAutoscaler>(plane(), daemon.address(), flags_);
  }

  std::string group = "whole";

 private:
  std::vector<std::string> flags_ = {kUnneededTime};
};

TEST_F(LiveDraStockAutoscaler, TakesAGroupFromZeroToThreeToZero) {
  const Daemon daemon(serveArguments());
  deploy(group, 12);
  const auto autoscaler = start(daemon);
  ASSERT_TRUE(settlesAt(12, 3));
  scale(group, 0);
  EXPECT_TRUE(leavesNothingBehind());
  EXPECT_EQ(everRequested(plane(), group), "3");
  EXPECT_EQ(everRequested(plane(), group == "whole" ? "dynamic" : "whole"), "0");
}

TEST_F(LiveDraStockAutoscaler, StaysExactWhenEitherSideIsRestarted) {
  auto daemon = std::make_unique<Daemon>(serveArguments());
  auto autoscaler = start(*daemon);
  // The daemon dies with its priming nodes in place.
  ASSERT_TRUE(eventually([&] { return !plane().list<kube::Node>(Kind::kNode).empty(); }));
  const std::string address = daemon->address();
  daemon->stop(SIGKILL);
  deploy(group, 4);
  daemon = std::make_unique<Daemon>(serveArguments(address));
  ASSERT_TRUE(settlesAt(4, 1));

  autoscaler.reset();
  scale(group, 12);
  autoscaler = start(*daemon);
  ASSERT_TRUE(settlesAt(12, 3));
  scale(group, 0);
  EXPECT_TRUE(leavesNothingBehind());
  EXPECT_EQ(everRequested(plane(), group), "3");
}

TEST(LiveFeatureGates, TheDaemonNamesThoseThatMadeTheServerDropFields) {
  const std::unique_ptr<ControlPlane> plane = ControlPlane::start({{"FEATURE_GATES", ""}});
  if (!plane) GTEST_SKIP() << kNoControlPlane;
  TempDir files;
  const Daemon daemon(
      {"--kubeconfig", plane->kubeconfig(), "-g", files.write("groups.yaml", groupFile(R"(
- {name: whole, minSize: 1, maxSize: 1, resources: {cpu: 8, memory: 8Gi}, gpu: {model: L4, count: 4, expose: dra}}
- name: dynamic
  minSize: 1
  maxSize: 1
  resources: {cpu: 8, memory: 8Gi}
  gpu: {model: A30, count: 2, expose: dra, mig: {strategy: dynamic}})"))});
  EXPECT_THAT(daemon.log(),
              testing::ContainsRegex("dynamic: .*--feature-gates=DRAPartitionableDevices=true"));
  EXPECT_TRUE(eventually(
      [&] { return daemon.log().find("DRAExtendedResource is off") != std::string::npos; }));
  ASSERT_TRUE(eventually([&] { return !plane->list<kube::Object>(Kind::kResourceSlice).empty(); }));
  EXPECT_THAT(plane->list<kube::Object>(Kind::kResourceSlice), SizeIs(1));
  EXPECT_THAT(plane->list<kube::Node>(Kind::kNode), SizeIs(1));
}

}  // namespace
}  // namespace gpuscale::test
