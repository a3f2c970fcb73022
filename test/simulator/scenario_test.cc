#include "base/document/reader.h"
#include "simulator/study/plan.h"
#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using Scenarios = Play;

std::string trace(const std::string& rows) {
  return "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,"
         "scheduled_time\n" +
         rows;
}

TEST_F(Scenarios, ATasksRunStartsWhenItIsScheduledHereAndAFractionTakesAWholeGpu) {
  // They last an hour and two hours; the second was never scheduled, and comes a century later.
  const Value result = play(
      kSlowT4,
      "- {format: openb, trace: " +
          file(trace(
              "late,1000,0,2,1000,,3153600000,3153607200,\nearly,1000,1024,1,460,,0,4000,400\n")) +
          "}\n");
  EXPECT_EQ(at(result, "gpuHours/allocated"), "5");
  EXPECT_EQ(at(result, "waitSeconds/p50"), "150");
  EXPECT_EQ(at(result, "groups/t4/final"), "0");
  EXPECT_THAT(at(result, "workloads"), HasSubstr("default/trace/file1"));
}

TEST_F(Scenarios, OnlyAnEvictableTaskIsMovedAndThenStartsAnew) {
  const std::string group =
      "{name: g, initialSize: 2, maxSize: 2, resources: {cpu: 8, memory: 8Gi, nvidia.com/gpu: 4}}";
  const std::string tasks = file(trace("a,1000,0,1,1000,,0,3600,0\nb,1000,0,1,1000,,0,3600,0\n"));
  const Value pinned = play(group, "- {trace: " + tasks + "}\n");
  EXPECT_EQ(at(pinned, "pods/evicted"), "0");
  EXPECT_EQ(at(pinned, "gpuHours/allocated"), "2");
  const Value moved = play(group, "- {evictable: true, trace: " + tasks + "}\n");
  EXPECT_EQ(at(moved, "pods/evicted"), "1");
  EXPECT_EQ(at(moved, "gpuHours/allocated"),
            "2.173611");  // The 625 s before its eviction are lost.
}

TEST_F(Scenarios, AModelConstraintInATraceIsNamed) {
  read(kSlowT4, "- {trace: " + file(trace("a,1,1,1,1000,V100M16|T4,0,1,0\n")) + "}\n");
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("file1:2: gpu_spec: it is not modelled")));
}

TEST_F(Scenarios, TasksThatDifferOnlyInTheirModelsHaveTheirOwnReasons) {
  const std::string tasks =
      file(trace("first,1,1,2,600,T4,0,9,0\na,1,1,1,600,P100,1,9,1\nb,1,1,1,600,T4,1,9,1\n"));
  const Value result = play(
      "{name: g, initialSize: 1, maxSize: 2, resources: {cpu: 8, memory: 8Gi}, "
      "gpu: {model: T4, count: 2, expose: volcano-vgpu}}",
      "- {trace: " + tasks + "}\n", "duration: 5s");
  EXPECT_THAT(at(result, "pending"), AllOf(HasSubstr("its annotations rule out the node's cards"),
                                           HasSubstr("too few cards have room")));
}

TEST_F(Scenarios, ADeleteTakesThePodOfADumpWithItsLaterRuns) {
  const std::string manifest = file(pod("p", kOneGpu));
  const Value result =
      play("{name: g, minSize: 1, maxSize: 1, resources: {cpu: 8, memory: 8Gi, nvidia.com/gpu: 4}}",
           "- {apply: " + manifest + "}\n- {at: 1h, delete: " + manifest + "}\n",
           "duration: 3h\ncluster: " + manifest);
  EXPECT_EQ(at(result, "gpuHours/allocated"), "2");
}

TEST_F(Scenarios, EveryWithoutTimesRepeatsUntilTheEnd) {
  EXPECT_EQ(at(play(kSlowT4, apply(pod("p", "cpu: 1"), "every: 1h, runFor: 1m"), "duration: 4h"),
               "pods/total"),
            "4");
}

TEST_F(Scenarios, SpeedHastensATracesArrivalsAndNotItsRuns) {
  const Value result =
      play("{name: g, minSize: 1, maxSize: 1, resources: {cpu: 8, memory: 8Gi}}",
           "- {speed: 100, trace: " + file(trace("a,1,0,0,0,,6000,9600,\n")) + "}\n");
  EXPECT_EQ(at(result, "simulatedSeconds"), "3660");
}

TEST_F(Scenarios, TheNodesOfADumpThatAGroupClaimsCostAndCanGo) {
  const auto dumped = [](const std::string& name, const std::string& pool) {
    return node(name, kGpuNode,
                {"providerID: 'aws:///" + name + "'", "labels: {pool: " + pool + "}"});
  };
  const std::string dump =
      file(dumped("ip-1", "gpu") + dumped("g-0", "gpu") + dumped("ip-3", "gpu") +
           dumped("system", "other") + workload("ReplicaSet", "web", 1, "nvidia.com/gpu: 4") +
           replica("web-a", "ip-1", "nvidia.com/gpu: 4"));
  const Value result = play(
      "{name: g, maxSize: 3, pricePerHour: 6, match: {pool: gpu}, resources: {cpu: 8, memory: "
      "32Gi}, "
      "gpu: {model: T4, count: 4}}",
      apply(workload("Deployment", "new", 5, "nvidia.com/gpu: 4"), "at: 1h"),
      "duration: 2h\ncluster: " + dump);
  EXPECT_THAT(story, AllOf(Contains("10m20s g-0: removing it, as it is empty"),
                           Contains("10m20s ip-3: removing it, as it is empty"),
                           Contains("1h30s g: adding 2 nodes for 2 pods")));
  EXPECT_EQ(at(result, "groups/g/peak"), "3");
  EXPECT_EQ(at(result, "pods"), R"({"total":5,"scheduled":3,"unscheduled":2,"evicted":0})");
  EXPECT_EQ(at(result, "cost"), "25.983333");  // 2 h, twice 10m25s and twice 59m30s.
  EXPECT_THAT(at(result, "keptNodes"), HasSubstr("ip-1"));
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("claims 1 Node, such as system")));
}

TEST_F(Scenarios, BadInputIsRefusedWithItsPlace) {
  const std::string web = file(workload("Deployment", "web", 1, ""));
  const std::string job = file(workload("Job", "train", 1, ""));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"- {apply: lost.yaml}", "scenario.yaml:5: steps[0].apply: there is no file"},
      {"- {aply: x}", "did you mean \"apply\"?"},
      {"- {at: 1s}", "expected exactly one of apply, scale, delete and trace"},
      {"- {apply: " + web + ", times: 3}", "every: missing"},
      {"- {apply: " + web + ", every: 1m}",
       "times: missing; expected a count, as the scenario has no duration"},
      {"- {apply: " + web + ", every: 9999d, times: 99}", "within 292 years"},
      {"- {apply: " + web + ", replicas: 3}", "replicas: unknown key"},
      {"- {scale: web, replicas: 1}", "expected deployment/NAME"},
      {"- {scale: deployment/web, replicas: 1}",
       "steps[0]: nothing applies Deployment default/web"},
      {"- {scale: deployment/web, replicas: 1}\n- {at: 1m, apply: " + web + "}",
       "does not exist at 0s"},
      {"- {trace: " + file(trace("a,1,1,0,0,,50,10,\n")) + "}",
       ":2: deletion_time: expected a time that is not before"},
      {"- {trace: " + file(trace("Total,1,1,0,0,,0,10,\n")) + "}", "row of totals"},
      {"autoscaler: {flags: [--scan-interval=fast]}",
       "scenario.yaml:5: autoscaler.flags: --scan-interval: expected a duration"},
      {"- {apply: " + web + ", arrivals: {perHour: 9, for: 1h}}",
       "only Jobs and bare Pods can arrive"},
      {"- {apply: " + job + ", arrivals: {perHour: 9}}",
       "arrivals.for: missing; expected a duration"},
      {"- {apply: " + job + ", arrivals: {perHour: 0, for: 1h}}",
       "perHour: expected a number from"},
      {"- {apply: " + job + ", arrivals: {perHour: 9999999, for: 9h}}",
       "expected at most 10000000 runs"},
      {"- {apply: " + job + ", every: 1h, arrivals: {perHour: 9}}",
       "every: expected this or arrivals"},
      {"- {apply: " + job + ", runFor: {mean: 1h, max: 2h}}", "runFor.max: unknown key"},
      {"- {apply: " + job + ", runFor: {median: 2h, p95: 1h}}",
       "p95: expected a duration that is not below"}};
  for (const auto& entry : cases)
    EXPECT_THAT(errorOf([&] { play(kSlowT4, entry.first); }), HasSubstr(entry.second));
}

class Sweeps : public testing::Test {
 protected:
  Sweeps() {
    dir.write("node.yaml", node("n", kGpuNode));
    dir.write("groups.yaml",
              "apiVersion: gpuscale/v1\nkind: NodeGroups\n"
              "nodeGroups: [{name: g, maxSize: 1, template: node.yaml}]\n");
    dir.write("volcano.conf", "actions: allocate\n");
    dir.write("pods/p.yaml", pod("p", "cpu: 1"));
  }

  simulator::StudyPlan plan(const std::string& sweep, const simulator::Overrides& overrides = {}) {
    const std::string path =
        dir.write("sweep.yaml",
                  "apiVersion: gpuscale/v1\nkind: Scenario\nnodeGroups: groups.yaml\n"
                  "steps: [{apply: pods}]\nsweep: " +
                      sweep);
    const auto document = std::make_shared<const Document>(readDocumentFile(path, nullptr));
    return simulator::planSweep(document, overrides).value_or(simulator::StudyPlan());
  }

  TempDir dir;
};

TEST_F(Sweeps, AFlagThatIsGivenInAnyFormReplacesItsList) {
  const std::string sweep = "{flags: {scale-down-enabled: [true, false]}}";
  EXPECT_THAT(plan(sweep).entries, SizeIs(2));
  for (const char* flag :
       {"--scale-down-enabled", "-scale-down-enabled=true", "--scale-down-enabled true"})
    EXPECT_THAT(plan(sweep, {.autoscalerFlags = {flag}}).entries, SizeIs(1)) << flag;
}

TEST_F(Sweeps, ASchedulerThatNoPodNamesGetsAWarning) {
  const simulator::StudyPlan::Entry entry =
      plan("{schedulers: {volcano: [volcano.conf]}}").entries.at(0);
  Warnings warnings;
  simulator::decodeScenario(*entry.scenario, entry.overrides, warnings);
  EXPECT_THAT(warnings.all(),
              Contains(HasSubstr("sweep.schedulers.volcano: no pod has the schedulerName")));
}

TEST_F(Sweeps, TheIdChangesWithEachFileThatIsRead) {
  const auto id = [&] { return plan("{schedulers: {volcano: [volcano.conf]}}").identity.id; };
  std::string before = id();
  dir.write("pods/notes.txt", "It is not read.");
  EXPECT_EQ(id(), before);
  for (const char* name : {"pods/p.yaml", "volcano.conf", "node.yaml", "groups.yaml"}) {
    dir.write(name, "nodeGroups: []\n");
    const std::string after = id();
    EXPECT_NE(std::exchange(before, after), after) << name;
  }
}

}  // namespace
}  // namespace gpuscale::test
