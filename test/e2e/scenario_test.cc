// `simulate --kubeconfig` on a real control plane.

#include <csignal>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "test/support/devices.h"
#include "test/support/live_run.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

class LiveScenario : public Live {
 protected:
  /// A Deployment on DRA cards in a namespace of its own, two runs of a Job, and a pod that is too
  /// big.
  std::string scenario(const std::string& more = "") {
    std::string serving = claimTemplate("card", exactly(kWholeCard)) +
                          workload("Deployment", "serve", 3, "",
                                   {fromTemplate("card") + ", serviceAccountName: absent"});
    for (const std::string name : {"{name: card", "{name: serve"})
      serving.insert(serving.find(name) + name.size(), ", namespace: team");
    files().write("serve.yaml", serving);
    files().write("train.yaml", workload("Job", "train", 2, "example.com/fpga: 1"));
    files().write("big.yaml", pod("big", "cpu: 99"));
    files().write("tasks.csv", "name,at,seconds\nTask #1,0,1\nTask #1,1,1\n");
    return files().write("scenario.yaml", R"(apiVersion: gpuscale/v1
kind: Scenario
nodeGroups:
- {name: l4, maxSize: 9, pricePerHour: 3600, resources: {cpu: 8, memory: 32Gi}, gpu: {model: L4, count: 2, expose: dra}}
- {name: fpga, maxSize: 9, pricePerHour: 0, resources: {cpu: 8, memory: 32Gi, example.com/fpga: 1}, boot: {delay: 1s}}
steps:
- {apply: serve.yaml}
- {apply: big.yaml}
- {apply: train.yaml, runFor: 3s, every: 8s, times: 2}
- {at: 8s, trace: tasks.csv, columns: {name: name, arrival: at, runFor: seconds}}
- {at: 10s, scale: deployment/serve, namespace: team, replicas: 1}
expect: [pods.total == 10, pods.unscheduled == 1]
)" + more);
  }

  Command onOwnLoop(const std::string& path) {
    return {withAutoscalerFlags({GPUSCALE_PROGRAM, "simulate", path, "--autoscale", "-o", "json",
                                 "--kubeconfig", plane().kubeconfig()},
                                quickFlagsFor(path))};
  }

  /// All that a run could leave behind.
  std::vector<std::string> inventory() {
    std::vector<std::string> names;
    for (const Kind kind :
         {Kind::kNode, Kind::kPod, Kind::kJob, Kind::kDeployment, Kind::kReplicaSet,
          Kind::kConfigMap, Kind::kResourceSlice, Kind::kResourceClaim,
          Kind::kResourceClaimTemplate, Kind::kDeviceClass}) {
      for (const auto& object : plane().list<kube::Object>(kind)) {
        if (kind != Kind::kConfigMap || object->meta.name.starts_with("gpuscale"))
          names.push_back(object->key().toString());
      }
    }
    if (plane().request("GET", "/api/v1/namespaces").find("\"team\"") != std::string::npos)
      names.emplace_back("team");
    return names;
  }

  static void expectAsSimulated(const Finished& run, const std::string& path) {
    ASSERT_EQ(run.status, 0) << run.errors;
    const Value live = readDocument(run.output, {"live"}).root;
    const Value simulated =
        readDocument(
            gpuscale(withAutoscalerFlags({"simulate", path, "-o", "json"}, quickFlagsFor(path)))
                .output,
            {})
            .root;
    EXPECT_EQ(sizesIn(live), "l4 2/1, fpga 2/0");
    EXPECT_EQ(sizesIn(live), sizesIn(simulated));
    EXPECT_EQ(at(live, "pods"), at(simulated, "pods"));
    EXPECT_EQ(live.find("workloads")->keys(), simulated.find("workloads")->keys());
    EXPECT_THAT(at(live, "pending/0/reasons"), HasSubstr("Insufficient cpu"));
    EXPECT_THAT(live.find("keptNodes")->keys(), SizeIs(1));
  }
};

TEST_F(LiveScenario, GivesTheSimulationsResultAndLeavesOnlyWhatWasThere) {
  plane().create(pod("theirs", "cpu: 1"));
  const std::string path = scenario();
  expectAsSimulated(runToEnd(onOwnLoop(path)), path);
  EXPECT_THAT(inventory(), ElementsAre("default/theirs"));
}

TEST_F(LiveScenario, TellsTheRealAutoscalersDecisions) {
  if (!StockAutoscaler::isThere()) GTEST_SKIP() << StockAutoscaler::kAbsent;
  const std::string path =
      scenario("duration: 40s\nautoscaler: {flags: [--enable-dynamic-resource-allocation]}");
  const std::string report = files().path() / "report.html";
  const Finished run =
      playAgainstAutoscaler(plane(), path, quickFlagsFor(path), {"--report", report});
  expectAsSimulated(run, path);
  EXPECT_THAT(run.output, HasSubstr("pod didn't trigger scale-up"));
  EXPECT_THAT(readTextFile(report),
              AllOf(HasSubstr("triggered scale-up"), HasSubstr("\"scale-down\",")));
  EXPECT_THAT(inventory(), IsEmpty());
}

TEST_F(LiveScenario, CleansUpHoweverItEndsAndReplacesNothing) {
  Process interrupted(onOwnLoop(scenario("duration: 1h")));
  ASSERT_TRUE(eventually([&] { return plane().countRunningPods() >= 3; }));
  EXPECT_THAT(runToEnd(onOwnLoop(scenario())).errors,
              HasSubstr("already, of a daemon or of a run"));
  EXPECT_GE(plane().countRunningPods(), 1);
  interrupted.signal(SIGINT);
  EXPECT_EQ(interrupted.wait(3min), 3);
  EXPECT_THAT(inventory(), IsEmpty());

  const Finished lonely = gpuscale({"simulate", scenario(), "--kubeconfig", plane().kubeconfig(),
                                    "--listen", "127.0.0.1:0", "--connect-timeout", "1s"});
  EXPECT_EQ(lonely.status, 3);
  EXPECT_THAT(lonely.errors, HasSubstr("no cluster-autoscaler has called"));

  const std::string path = scenario();
  files().write("big.yaml", pod("big", "cpu: 1", {"dnsPolicy: Sometimes"}));
  const Finished refused = runToEnd(onOwnLoop(path));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("the cluster did not take Pod default/big"));

  const std::string early = scenario();
  std::string text = readTextFile(early);
  files().write("scenario.yaml", text.replace(text.find("{apply: serve.yaml"), 1, "{at: 1h, "));
  EXPECT_THAT(runToEnd(onOwnLoop(early)).errors,
              HasSubstr("team/deployment/serve does not exist at"));

  plane().create(pod("big", "cpu: 1"));
  EXPECT_THAT(runToEnd(onOwnLoop(scenario())).errors, HasSubstr("has Pod default/big already"));
  EXPECT_THAT(inventory(), ElementsAre("default/big"));
}

}  // namespace
}  // namespace gpuscale::test
