// `nodes create`, and the built-in kubelet, on a real control plane.

#include <csignal>

#include "kube/small_kinds.h"
#include "kube/workload.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;
using LiveNodes = Live;

Finished createTenNodes(const ControlPlane& plane) {
  return gpuscale({"nodes", "create", "-n", "10", "-c", "4", "-m", "8Gi", "-e",
                   "volcano.sh/gpu-number=4,volcano.sh/gpu-memory=20", "--kubeconfig",
                   plane.kubeconfig()});
}

TEST_F(LiveNodes, ADeploymentRunsOnVolcanosResourcesUntilTheyAreUsedUp) {
  const Daemon daemon({"--kubeconfig", plane().kubeconfig()});
  EXPECT_THAT(createTenNodes(plane()).output, HasSubstr("node/gpuscale-node-9 created"));
  plane().create(workload("Deployment", "web", 41,
                          "volcano.sh/gpu-number: 1, volcano.sh/gpu-memory: 1", {kToleratesKwok}));
  EXPECT_TRUE(eventually([&] {
    return plane().countRunningPods() == 40 &&
           std::ranges::count_if(plane().list<kube::Pod>(Kind::kPod),
                                 &kube::Pod::isUnschedulable) == 1;
  }));

  plane().create(node("real", kGpuNode));
  EXPECT_EQ(gpuscale({"nodes", "delete", "real", "--kubeconfig", plane().kubeconfig()}).status, 2);
  EXPECT_EQ(gpuscale({"nodes", "delete", "--kubeconfig", plane().kubeconfig()}).status, 0);
  EXPECT_THAT(plane().list<kube::Node>(Kind::kNode), SizeIs(1));
  EXPECT_TRUE(eventually([&] { return plane().countRunningPods() == 0; }));
}

TEST_F(LiveNodes, TheDaemonWinsBackVgpusThatVolcanoHasGivenUp) {
  const Daemon daemon({"--kubeconfig", plane().kubeconfig()});
  gpuscale({"nodes", "create", "-n", "1", "-c", "4", "-m", "8Gi", "-e",
            "volcano.sh/vgpu-number=10,volcano.sh/vgpu-memory=1000,volcano.sh/vgpu-cores=100",
            "--kubeconfig", plane().kubeconfig()});
  plane().request(
      "PATCH", "/api/v1/nodes/gpuscale-node-0",
      R"({"metadata": {"annotations": {"volcano.sh/node-vgpu-handshake": "Deleted_"}}})",
      "Content-Type: application/merge-patch+json");
  EXPECT_TRUE(eventually([&] {
    const kube::NodePtr made = plane().list<kube::Node>(Kind::kNode).at(0);
    return made->meta.annotations.get("volcano.sh/node-vgpu-handshake").starts_with("Reported");
  }));
}

TEST_F(LiveNodes, TheRealJobControllerSeesPodsSucceed) {
  const Daemon daemon({"--kubeconfig", plane().kubeconfig()});
  createTenNodes(plane());
  plane().create(
      workload("Job", "job", 2, "cpu: 1",
               {kToleratesKwok + std::string(", initContainers: [{name: a, image: a}, {name: b, "
                                             "image: b, restartPolicy: Always}]"),
                "annotations: {gpuscale/run-for: 2s}", "completions: 4"}));
  EXPECT_TRUE(eventually([&] {
    const kube::WorkloadPtr job = plane().list<kube::Workload>(Kind::kJob).at(0);
    return job->finished && job->succeeded == 4;
  }));
}

TEST(LiveHeartbeats, NodesFailWithoutTheDaemonAndRecoverWithIt) {
  const auto plane = ControlPlane::start(
      {{"CONTROLLER_ARGS", "--node-monitor-grace-period=15s --node-monitor-period=1s"}});
  if (!plane) GTEST_SKIP() << kNoControlPlane;
  const auto readyNodes = [&] {
    return std::ranges::count_if(plane->list<kube::Node>(Kind::kNode), &kube::Node::isReady);
  };
  const auto renewals = [&] {
    std::set<Time> times;
    for (const auto& lease : plane->list<kube::Lease>(Kind::kLease)) {
      if (lease->meta.name == "gpuscale-node-0") times.insert(lease->renewed);
    }
    return times;
  };
  Daemon first({"--kubeconfig", plane->kubeconfig()});
  createTenNodes(*plane);
  plane->create(pod("p", "", {kToleratesKwok}));
  // Four renewals outlast the grace period.
  std::set<Time> seen;
  ASSERT_TRUE(eventually([&] {
    seen.merge(renewals());
    return seen.size() >= 4;
  }));
  for (const kube::NodePtr& kept : plane->list<kube::Node>(Kind::kNode)) {
    EXPECT_LE(kube::findCondition(kept->conditions, "Ready")->lastTransition, kept->meta.created);
  }

  EXPECT_EQ(first.stop(SIGTERM), 0);
  ASSERT_TRUE(eventually([&] { return readyNodes() == 0 && plane->countRunningPods() == 0; }));
  const Daemon second({"--kubeconfig", plane->kubeconfig()});
  EXPECT_TRUE(eventually([&] { return readyNodes() == 10 && plane->countRunningPods() == 1; }));
}

}  // namespace
}  // namespace gpuscale::test
