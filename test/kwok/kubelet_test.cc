#include <numeric>

#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/kubelet/node_keeper.h"
#include "kwok/kubelet/pod_runner.h"
#include "kwok/loose_nodes.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;
using kube::Phase;
using kwok::Cluster;

class Kubelet : public testing::Test {
 protected:
  Kubelet() { addNode("ours", kwok::KubeletMode::kBuiltin); }

  void addNode(const std::string& prefix, kwok::KubeletMode mode) {
    createLooseNodes(clock, cluster, {.namePrefix = prefix, .style = {.kubelet = mode}},
                     [](const auto&, const auto&) {});
    clock.runFor({});
  }

  void create(const std::string& yaml) {
    for (const auto& object : objectsOf(yaml)) cluster.create(object, kwok::ignoreReply);
    clock.runFor({});
  }

  kube::PodPtr podNamed(const std::string& name) {
    return kube::as<kube::Pod>(cluster.cached(Kind::kPod, {"default", name}));
  }
  kube::NodePtr nodeNamed(const std::string& name) {
    return kube::as<kube::Node>(cluster.cached(Kind::kNode, {"", name}));
  }

  auto leaseOf(const std::string& name) {
    return kube::as<kube::Lease>(cluster.cached(Kind::kLease, {"kube-node-lease", name}));
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  std::optional<kwok::NodeKeeper> keeper{std::in_place, clock, cluster};
  kwok::PodRunner runner{clock, cluster, {}};
};

constexpr const char* kOfJob = "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j}]";

TEST_F(Kubelet, RenewsALeaseThatTheNodeOwnsAlsoAfterARestart) {
  EXPECT_EQ(leaseOf("ours-0")->meta.owners.at(0).uid, nodeNamed("ours-0")->meta.uid);
  for (int restart = 0; restart < 2; ++restart) {
    clock.runFor(1h);
    EXPECT_LE(clock.now() - leaseOf("ours-0")->renewed, 10s);
    keeper.emplace(clock, cluster);
  }
}

TEST_F(Kubelet, TheHeartbeatsOfNodesMadeTogetherAreSpreadOverTheInterval) {
  keeper.emplace(clock, cluster, 20s);
  createLooseNodes(clock, cluster, {.count = 1000, .namePrefix = "many"},
                   [](const auto&, const auto&) {});
  std::map<std::int64_t, int> bySecond;
  cluster.watch(Kind::kLease,
                [&](const auto&, const auto&) { ++bySecond[clock.now().time_since_epoch() / 1s]; });
  clock.runFor(30s);
  for (int i = 0; i < 1000; ++i) ASSERT_NE(leaseOf("many-" + std::to_string(i)), nullptr);
  EXPECT_THAT(bySecond, testing::Each(Pair(testing::_, testing::Lt(90))));
  bySecond.clear();
  clock.runFor(1min);
  EXPECT_THAT(bySecond, testing::Each(Pair(testing::_, testing::Lt(90))));
  EXPECT_EQ(std::accumulate(bySecond.begin(), bySecond.end(), 0,
                            [](int sum, const auto& second) { return sum + second.second; }),
            3 * 1001);
  EXPECT_EQ(leaseOf("many-0")->durationSeconds, 80);
}

TEST_F(Kubelet, ALeaseThatIsDeletedIsMadeAgain) {
  cluster.remove(*leaseOf("ours-0"), kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  clock.runFor(10s);
  EXPECT_NE(leaseOf("ours-0"), nullptr);
}

TEST_F(Kubelet, PodsStartAndGoAwayWhenDeleted) {
  create(replica("p", "ours-0", "", {"readinessGates: [{conditionType: lb}]"}));
  clock.runFor(24h);
  EXPECT_EQ(podNamed("p")->phase, Phase::kRunning);
  EXPECT_TRUE(podNamed("p")->isReady());
  EXPECT_TRUE(kube::isTrue(podNamed("p")->conditions, "lb"));
  cluster.evict(*podNamed("p"), kwok::ignoreStatus);
  clock.runFor({});
  EXPECT_EQ(podNamed("p"), nullptr);
}

TEST_F(Kubelet, AJobsPodEndsAtOnceUnlessAnAnnotationGivesItTime) {
  const auto jobPod = [](const std::string& name, const std::string& annotation) {
    return pod(name, "", {"nodeName: ours-0", kOfJob + (", annotations: {" + annotation + "}")});
  };
  create(jobPod("plain", "") + jobPod("timed", "gpuscale/run-for: 10m") +
         jobPod("endless", "gpuscale/run-for: never") +
         jobPod("kwok", "pod-complete.stage.kwok.x-k8s.io/delay: 10m"));
  EXPECT_EQ(podNamed("plain")->phase, Phase::kSucceeded);
  clock.runFor(10min - 1s);
  for (const char* name : {"timed", "kwok"})
    EXPECT_EQ(podNamed(name)->phase, Phase::kRunning) << name;
  clock.runFor(1s);
  for (const char* name : {"timed", "kwok"})
    EXPECT_EQ(podNamed(name)->phase, Phase::kSucceeded) << name;
  EXPECT_EQ(podNamed("endless")->phase, Phase::kRunning);
}

TEST_F(Kubelet, ANodeThatMissedItsHeartbeatsRecoversWithItsPods) {
  create(replica("p", "ours-0", ""));
  const auto lostNode = kube::copyOf(*nodeNamed("ours-0"));
  kube::setCondition(lostNode->conditions, {.type = "Ready", .status = "Unknown"});
  cluster.update(nodeNamed("ours-0"), lostNode, Cluster::Part::kStatus, kwok::ignoreReply);
  const auto lostPod = kube::copyOf(*podNamed("p"));
  kube::setCondition(lostPod->conditions, {.type = "Ready", .status = "False"});
  cluster.update(podNamed("p"), lostPod, Cluster::Part::kStatus, kwok::ignoreReply);
  clock.runFor({});
  EXPECT_TRUE(nodeNamed("ours-0")->isReady());
  EXPECT_TRUE(podNamed("p")->isReady());
}

TEST_F(Kubelet, TouchesNeitherForeignNodesNorThoseHandedToKwok) {
  addNode("kwoks", kwok::KubeletMode::kKwok);
  create(node("real", kGpuNode, {.metadata = "labels: {gpuscale/fake: 'true'}"}) +
         replica("real", "real", "") + replica("kwoks-0", "kwoks-0", ""));
  clock.runFor(1min);
  EXPECT_EQ(nodeNamed("kwoks-0")->meta.annotations.get("kwok.x-k8s.io/node"), "fake");
  for (const char* name : {"real", "kwoks-0"}) {
    EXPECT_THAT(nodeNamed(name)->conditions, IsEmpty()) << name;
    EXPECT_EQ(leaseOf(name), nullptr) << name;
    EXPECT_EQ(podNamed(name)->phase, Phase::kPending) << name;
  }
}

TEST_F(Kubelet, DeletingLooseNodesTakesTheirPodsAndNoOtherNode) {
  addNode("ours", kwok::KubeletMode::kBuiltin);
  create(node("real", kGpuNode) + replica("p", "ours-1", ""));
  std::vector<std::string> outcomes;
  const auto note = [&](const kwok::Status& status, const auto& nodes) {
    outcomes.push_back(status.message + std::to_string(nodes.size()));
  };
  deleteLooseNodes(cluster, {"ours-0", "real"}, note);
  deleteLooseNodes(cluster, {}, note);
  clock.runFor({});
  EXPECT_THAT(outcomes, ElementsAre("not made by `nodes create`: real0", "2"));
  EXPECT_NE(nodeNamed("real"), nullptr);
  EXPECT_EQ(podNamed("p"), nullptr);
}

}  // namespace
}  // namespace gpuscale::test
