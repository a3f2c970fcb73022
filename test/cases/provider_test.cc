// Faults that people have reported with other providers and fake clusters, each cut down to a small
// input. simulation_test.cc has those of autoscaling.

#include "provider/provider.h"

#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/intercepted_cluster.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/kubelet/node_keeper.h"
#include "kwok/kubelet/pod_runner.h"
#include "test/support/daemon.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"
#include "test/support/provider_client.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

class ProviderCases : public testing::Test {
 protected:
  /// On a cluster where each write takes 50 ms.
  provider::Pool& open(const std::string& more) {
    provider_ = std::make_unique<provider::Provider>(
        clock, slow_,
        groupsOf("- {name: g, maxSize: 500, resources: {cpu: 8, memory: 8Gi}, " + more + "}"));
    provider_->start(kwok::ignoreStatus);
    clock.runFor(1min);
    return provider_->pools().front();
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};

 private:
  kwok::InterceptedCluster slow_{
      cluster, [this](Kind /*kind*/, const auto& send, const kwok::Done& answer) {
        clock.schedule(clock.now() + 50ms, kwok::Turn::kFirst, [send, answer] { send(answer); });
      }};
  std::unique_ptr<provider::Provider> provider_;
};

TEST_F(ProviderCases, AnIncreaseOf500IsAnsweredAfterOneWrite) {
  provider::Pool& pool = open("minSize: 0");
  const Time asked = clock.now();
  std::optional<Duration> took;
  pool.increase(500, [&](const kwok::Status& status) {
    if (status.ok()) took = clock.now() - asked;
  });
  clock.runFor(1min);
  EXPECT_EQ(took, 50ms);
  EXPECT_EQ(pool.nodeCount(), 500);
}

TEST_F(ProviderCases, DecreasingTenToNineTakesTheUnregisteredInstance) {
  provider::Pool& pool = open("initialSize: 9, boot: {delay: 10m}");
  pool.increase(1, kwok::ignoreStatus);
  clock.runFor(1s);
  ASSERT_EQ(pool.targetSize(), 10);
  const kube::ObjectPtr newest = cluster.cached(Kind::kNode, {"", "g-8"});
  pool.withdraw(1, kwok::ignoreStatus);
  clock.runFor(1h);
  EXPECT_EQ(pool.targetSize(), 9);
  EXPECT_EQ(pool.nodeCount(), 9);
  EXPECT_EQ(cluster.cached(Kind::kNode, {"", "g-8"}), newest);
  EXPECT_EQ(cluster.cached(Kind::kNode, {"", "g-9"}), nullptr);
}

TEST_F(ProviderCases, PodsTurnReadyAgainWhenTheirNodeRecovers) {
  const kwok::NodeKeeper keeper(clock, cluster);
  const kwok::PodRunner runner(clock, cluster, {});
  open("initialSize: 1");
  cluster.create(parse<kube::Pod>(replica("p", "g-0", "")), kwok::ignoreReply);
  clock.runFor(1s);
  const auto node = [&] { return kube::as<kube::Node>(cluster.cached(Kind::kNode, {"", "g-0"})); };
  const auto pod = [&] {
    return kube::as<kube::Pod>(cluster.cached(Kind::kPod, {"default", "p"}));
  };
  const auto giveUpOn = [&](const auto& object, const char* status) {
    const auto lost = kube::copyOf(*object);
    kube::setCondition(lost->conditions, {.type = "Ready", .status = status});
    cluster.update(object, lost, kwok::Cluster::Part::kStatus, kwok::ignoreReply);
  };
  giveUpOn(node(), "Unknown");
  giveUpOn(pod(), "False");
  ASSERT_FALSE(pod()->isReady());
  clock.runFor(1s);
  EXPECT_TRUE(node()->isReady());
  EXPECT_TRUE(pod()->isReady());
}

class ServedCases : public testing::Test {
 protected:
  TempDir dir;
  Daemon daemon{{"-g", dir.write("groups.yaml", groupFile(R"(
- {name: g, initialSize: 2, maxSize: 5, resources: {cpu: 8, memory: 8Gi}, boot: {delay: 120s},
   autoscaling: {scaleDownUtilizationThreshold: 0.25}})"))}};
  ProviderClient client{daemon.address()};
};

TEST_F(ServedCases, ADeletedNodeWithNoLabelsIsOfNoGroup) {
  const std::string node = "{ providerID: 'gpuscale://g/g-1' }";
  ASSERT_EQ(client.call(&Stub::NodeGroupDeleteNodes, "id: 'g' nodes " + node), "");
  EXPECT_TRUE(eventually(
      [&] { return client.call(&Stub::NodeGroupForNode, "node " + node) == "nodeGroup { }"; }));
  EXPECT_EQ(client.call(&Stub::NodeGroupTargetSize, "id: 'g'"), "targetSize: 1");
}

TEST_F(ServedCases, OneOverrideLeavesTheOtherOptionsAtTheAutoscalersDefaults) {
  EXPECT_THAT(
      client.call(
          &Stub::NodeGroupGetOptions,
          "id: 'g' defaults { scaleDownUtilizationThreshold: 0.5 "
          "scaleDownGpuUtilizationThreshold: 0.75 MaxNodeProvisionDuration { seconds: 900 } }"),
      AllOf(HasSubstr("scaleDownUtilizationThreshold: 0.25"),
            HasSubstr("scaleDownGpuUtilizationThreshold: 0.75"),
            HasSubstr("MaxNodeProvisionDuration { seconds: 900 }")));
}

}  // namespace
}  // namespace gpuscale::test
