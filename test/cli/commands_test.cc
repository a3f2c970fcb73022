#include "test/cli/workspace.h"

namespace gpuscale::test {
namespace {

std::string example(const std::string& name) {
  return sourceFile("examples/" + name);
}

TEST(Simulate, TheExampleGivesTheSameBytesTwiceAndNoWarning) {
  const Finished first = gpuscale({"simulate", example("scenario.yaml"), "-o", "json"});
  EXPECT_EQ(first.status, 0);
  EXPECT_EQ(first.errors, "");
  EXPECT_EQ(at(outputOf(first), "pods/unscheduled"), "0");
  EXPECT_EQ(at(outputOf(first), "groups/a100/peak"), "3");
  EXPECT_EQ(gpuscale({"simulate", example("scenario.yaml"), "-o", "json"}).output, first.output);
}

TEST(Simulate, TheExampleOfFaultsFallsBackAndReplacesWhatIsLost) {
  const Finished run = gpuscale({"simulate", example("faults.yaml"), "-o", "json"});
  EXPECT_EQ(run.errors, "");
  EXPECT_EQ(at(outputOf(run), "groups/on-demand/peak"), "2");
  EXPECT_EQ(at(outputOf(run), "pods"),
            R"({"total":16,"scheduled":16,"unscheduled":0,"evicted":4})");
}

TEST(Simulate, OptionsReplaceWhatTheScenarioSays) {
  const Finished run = gpuscale({"simulate", example("scenario.yaml"), "--policy", "best",
                                 "--verbose", "--autoscaler-flag=--scale-down-enabled=false",
                                 "--autoscaler-flag", "--parallel-scale-up"});
  EXPECT_THAT(run.output,
              AllOf(HasSubstr("under policy best"), HasSubstr("--scale-down-enabled is off")));
  EXPECT_THAT(run.errors, AllOf(HasSubstr("warning: the autoscaler flag --parallel-scale-up"),
                                HasSubstr("a100: adding 3 nodes")));
}

TEST(Estimate, ExitsWithOneWhenAPodCannotBePlaced) {
  const std::vector<std::string> arguments = {
      "estimate", "-g", example("groups.yaml"), "-f", example("train.yaml"), "-f", "-"};
  const Finished fits = gpuscale(arguments, pod("small", "cpu: 1"));
  EXPECT_EQ(fits.status, 0);
  EXPECT_THAT(fits.output, HasSubstr("Policy best places 7 of 7 pods"));
  const Finished stuck = gpuscale(arguments, pod("big", "nvidia.com/gpu: 9"));
  EXPECT_EQ(stuck.status, 1);
  EXPECT_THAT(stuck.output, HasSubstr("a100: nvidia.com/gpu: needs 9, a node has 8"));
}

TEST(Estimate, CutsCardsForTheExampleClaims) {
  const Finished run = gpuscale(
      {"estimate", "-g", example("dra-groups.yaml"), "-f", example("mig.yaml"), "--placements"});
  EXPECT_EQ(run.errors, "");
  EXPECT_THAT(run.output, AllOf(HasSubstr("places 20 of 20 pods and buys 2 nodes"),
                                HasSubstr("gpu-3-mig-2g20gb-14-4")));
}

TEST(Utilization, ReportsOnTheExampleDump) {
  const Finished run = gpuscale(
      {"utilization", "-f", example("dump.yaml"), "-g", example("groups.yaml"), "-o", "json"});
  EXPECT_EQ(run.errors, "");
  EXPECT_EQ(at(outputOf(run), "nodes/l4-0/removable"), "true");
  EXPECT_EQ(at(outputOf(run), "nodes/l4-1/blockers/0/code"), "NoController");
  EXPECT_THAT(gpuscale({"utilization", "-f", example("dump.yaml")}).output,
              HasSubstr("default/notebook: it has no controller"));
}

TEST(Template, PrintsAListInEitherFormat) {
  for (const char* format : {"yaml", "json"}) {
    const Value list = outputOf(gpuscale({"template", "-g", example("groups.yaml"), "a100",
                                          "--kube-version", "1.34", "-o", format}));
    EXPECT_EQ(at(list, "kind"), "List");
    EXPECT_EQ(at(list, "items/0/status/allocatable/cpu"), "95500m");
    EXPECT_EQ(at(list, "items/0/status/nodeInfo/kubeletVersion"), "v1.34.0");
  }
}

TEST(Nodes, WithNoClusterTheyArePrinted) {
  const kube::Manifests nodes =
      objectsOf(gpuscale({"nodes", "create", "-n", "10", "-c", "4", "-m", "8Gi", "-e",
                          "volcano.sh/gpu-number=4,volcano.sh/gpu-memory=20"})
                    .output);
  ASSERT_THAT(nodes, SizeIs(10));
  EXPECT_EQ(kube::as<kube::Node>(nodes[9])->allocatable,
            parse<kube::Node>(node("n",
                                   "cpu: 4, memory: 8Gi, pods: 110, ephemeral-storage: 1Ti, "
                                   "volcano.sh/gpu-number: 4, volcano.sh/gpu-memory: 20"))
                ->allocatable);
}

TEST(Usage, BadInputExitsWithTwoAndPrintsNoResult) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{}, "subcommand is required"},
      {{"estimate", "-f", "x"}, "--groups is required"},
      {{"estimate", "-g", "lost.yaml", "-f", "x"}, "lost.yaml: cannot be opened"},
      {{"simulate", example("groups.yaml")}, "kind: expected Scenario"},
      {{"simulate", example("scenario.yaml"), "--policy", "cheap"}, "cheap not in"},
      {{"template", "-g", example("groups.yaml"), "a10"}, "did you mean \"a100\"?"},
      {{"nodes", "create", "-n", "many"}, "--count: expected a whole number"},
      {{"nodes", "create", "-m", "8GB"}, "with no B"},
      {{"nodes", "create", "-e", "nvidia.com/gpu"}, "expected NAME=N"},
      {{"nodes", "delete"}, "needs a cluster"},
      {{"serve", "--listen", "8086"}, "expected an address"},
      {{"serve", "--listen", "0.0.0.0:0"}, "--insecure"},
      {{"serve", "--kubelet", "kwok"}, "needs a cluster"}};
  for (const auto& [arguments, message] : cases) {
    const Finished run = gpuscale(arguments);
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_EQ(run.output, "");
    EXPECT_THAT(run.errors, HasSubstr(message));
  }
}

TEST(Usage, AClusterThatIsNotThereExitsWithThree) {
  TempDir dir;
  std::string address;
  {
    const Daemon gone({});
    address = gone.address();
  }
  const std::string config =
      dir.write("config",
                "{current-context: c, contexts: [{name: c, context: {cluster: k}}], "
                "clusters: [{name: k, cluster: {server: 'https://" +
                    address + "'}}]}");
  EXPECT_EQ(gpuscale({"serve", "--listen", "127.0.0.1:0", "--kubeconfig", config}).status, 3);
  EXPECT_EQ(gpuscale({"nodes", "create", "--kubeconfig", config}).status, 3);
}

TEST(Usage, ServeWarnsOfOptionsThatOnlyItsOwnLoopReads) {
  for (const char* option :
       {"--policy=stock", "--autoscaler-version=1.35", "--autoscaler-flag=--scan-interval=1s"}) {
    const Daemon served({option});
    EXPECT_THAT(served.log(), HasSubstr("no effect without --autoscale")) << option;
  }
}

TEST(Commands, StockWarnsOfAGpuThatItsAutoscalerDoesNotKnow) {
  TempDir dir;
  const std::string groups = dir.write(
      "groups.yaml", groupFile("- {name: amd, maxSize: 1, resources: {cpu: 8, memory: 32Gi}, "
                               "gpu: {model: MI300X, count: 8}}"));
  const auto warningsOf = [&](const std::string& version) {
    return gpuscale({"estimate", "-g", groups, "-f", "-", "--policy", "stock",
                     "--autoscaler-version", version},
                    pod("p", "amd.com/gpu: 1"))
        .errors;
  };
  EXPECT_THAT(warningsOf("1.34"), HasSubstr("does not take amd.com/gpu for a GPU"));
  EXPECT_THAT(warningsOf("1.36"), IsEmpty());
}

}  // namespace
}  // namespace gpuscale::test
