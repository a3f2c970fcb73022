#include "kwok/clock/virtual_clock.h"
#include "simulator/control_plane/memory_stage.h"
#include "simulator/control_plane/scheduling.h"
#include "simulator/control_plane/workloads.h"
#include "simulator/scenario/player.h"
#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using Schedulers = Play;
using testing::UnorderedElementsAre;

std::string rows(const std::string& lines) {
  return "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,"
         "scheduled_time\n" +
         lines;
}

std::string sharing(const std::string& name, const std::string& card, const std::string& sizes) {
  return "{name: " + name + ", " + sizes + ", resources: {cpu: 8, memory: 32Gi}, gpu: {" + card +
         ", count: 2, expose: volcano-vgpu}}";
}

/// What each node holds once the steps of time zero are played on the groups at their minimum
/// sizes: "cpu: master". Empty nodes are left out.
std::vector<std::string> firstPlacements(const simulator::Scenario& scenario) {
  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster(clock);
  const auto workloads = std::make_unique<simulator::WorkloadController>(clock, cluster);
  const auto scheduling = std::make_unique<simulator::Scheduling>(
      clock, cluster, Random(scenario.seed), scenario.schedulers);
  for (const provider::NodeGroup& group : scenario.groups.groups) {
    for (std::int64_t number = 0; number < group.minSize; ++number)
      cluster.create(group.makeNode(number, {.kwokTaint = false}, clock.now()), kwok::ignoreReply);
  }
  simulator::MemoryStage stage(cluster);
  const auto player = std::make_unique<simulator::Player>(clock, stage, scenario);
  clock.runFor(1s);
  std::map<std::string, std::string> byNode;
  cluster.list(kube::Kind::kPod, [&](const kwok::Status& /*status*/, const auto& pods) {
    for (const kube::ObjectPtr& pod : pods)
      byNode[kube::as<kube::Pod>(pod)->nodeName] += ' ' + pod->controller()->name;
  });
  clock.runFor(1s);
  std::vector<std::string> lines;
  lines.reserve(byNode.size());
  for (const auto& [name, pods] : byNode)
    lines.push_back(name.substr(0, name.find('-')) + ':' + pods);
  return lines;
}

TEST_F(Schedulers, InTheExampleMastersSpreadOverCpuNodesAndWorkersLeaveWholeNodesFree) {
  simulator::Scenario scenario =
      simulator::readScenario(sourceFile("examples/placement/scenario.yaml"), {}, warnings);
  const std::string full = "a100: worker worker worker worker";
  EXPECT_THAT(firstPlacements(scenario),
              UnorderedElementsAre(full, full, "cpu: master", "cpu: master", "cpu: master"));
  EXPECT_EQ(simulate(scenario, warnings).overall.pods.unscheduled(), 0);
  EXPECT_THAT(warnings.all(), IsEmpty());

  scenario.schedulers = {};
  EXPECT_THAT(
      simulate(scenario, warnings).pending,
      ElementsAre(testing::Field(&simulator::PendingResult::workload, "default/pod/whole-node")));
}

TEST_F(Schedulers, AnExpendablePodMakesWayAndNoNodeIsBoughtForIt) {
  const Value result =
      play("{name: g, initialSize: 1, maxSize: 5, resources: {cpu: 8, memory: 8Gi}}",
           apply(workload("Deployment", "filler", 2, "cpu: 4", {"priority: -100"})) +
               apply(pod("real", "cpu: 4"), "at: 1m"),
           "duration: 5m");
  EXPECT_EQ(at(result, "pods/evicted"), "1");
  EXPECT_EQ(at(result, "groups/g/peak"), "1");
  EXPECT_EQ(at(result, "pending/0/workload"), "default/deployment/filler");
  EXPECT_EQ(at(result, "pending/0/reasons/(scheduler)"), "on 1 node, cpu: needs 4, 0 free");
  EXPECT_EQ(at(result, "pending/1"), "absent");
}

TEST_F(Schedulers, AGangStartsWholeUnderEitherPolicy) {
  const std::string gang =
      "---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: g}, spec: "
      "{minMember: 2}}\n" +
      workload("Job", "train", 2, "nvidia.com/gpu: 4",
               {"schedulerName: volcano", "annotations: {scheduling.k8s.io/group-name: g}"});
  const std::string group =
      "{name: g, initialSize: 1, resources: {cpu: 8, memory: 8Gi, nvidia.com/gpu: 4}, boot: "
      "{delay: "
      "90s}, maxSize: ";
  for (const std::string policy : {"stock", "best"}) {
    const std::string more = "duration: 5m\nautoscaler: {policy: " + policy + "}";
    const Value grown = play(group + "2}", apply(gang), more);
    EXPECT_EQ(at(grown, "pods/scheduled"), "2") << policy;
    EXPECT_EQ(at(grown, "waitSeconds/p50"), at(grown, "waitSeconds/max")) << policy;
    EXPECT_EQ(at(play(group + "1}", apply(gang), more), "pods/scheduled"), "0") << policy;
  }
}

TEST_F(Schedulers, ATracesFractionsShareCardsOfTheModelsThatTheyName) {
  const Value result =
      play(sharing("t4", "model: T4", "maxSize: 9") + ", " +
               sharing("g2", "product: G2, memory: 16Gi", "maxSize: 9"),
           "- {trace: " +
               file(rows("a,1000,1,1,500,T4,0,3600,0\nb,1000,1,1,500,P100|T4,0,3600,0\n"
                         "c,1000,1,1,1000,T4,0,3600,0\nd,1000,1,2,1000,G2,0,3600,0\n")) +
               "}\n",
           "autoscaler: {policy: best}");
  EXPECT_EQ(at(result, "pods/scheduled"), "4");
  EXPECT_EQ(at(result, "groups/t4/peak"), "1");
  EXPECT_EQ(at(result, "groups/g2/peak"), "1");
  EXPECT_THAT(warnings.all(), IsEmpty());
}

TEST_F(Schedulers, ABoundPodKeepsTheCardThatItWasGiven) {
  // Spread over both cards, the small pods leave none for a large one; packed, they would.
  const std::string group = sharing("t4", "model: T4", "minSize: 1, maxSize: 1");
  const std::string steps =
      apply(workload("Deployment", "small", 2, "volcano.sh/vgpu-memory: 4000",
                     {"schedulerName: volcano"})) +
      apply(pod("large", "volcano.sh/vgpu-memory: 15000", {"schedulerName: volcano"}), "at: 1m");
  EXPECT_EQ(at(play(group, steps), "pods/unscheduled"), "0");
  EXPECT_EQ(
      at(play(
             group, steps,
             "schedulers: {volcano: {actions: allocate, tiers: [{plugins: [{name: deviceshare, "
             "arguments: {deviceshare.VGPUEnable: true, deviceshare.SchedulePolicy: spread}}]}]}}"),
         "pods/unscheduled"),
      "1");
}

TEST_F(Schedulers, ATraceSaysWhatItsGroupsCannotGive) {
  const std::string groups = sharing("shared", "model: T4", "maxSize: 1") + ", " + kSlowT4;
  read(groups, "- {trace: " + file(rows("a,1,1,1,455,V100M16|G3,0,1,0\n")) + "}\n");
  EXPECT_THAT(warnings.all(),
              ElementsAre(HasSubstr("they don't use the GPUs of t4"),
                          HasSubstr("file1:2: gpu_milli: it is rounded up"),
                          HasSubstr("file1:2: gpu_spec: no group has a card with V100M16 or G3")));
  EXPECT_THAT(
      errorOf([&] { read(groups, "- {trace: " + file(rows("a,1,1,1,0,,0,1,0\n")) + "}\n"); }),
      HasSubstr("file2:2: gpu_milli: expected 1 to 1000"));
}

TEST_F(Schedulers, PodsAndSchedulersThatMissEachOtherAreNamed) {
  read(kSlowT4,
       apply(pod("lost", "", {"schedulerName: yunikorn"}) +
             pod("shared", "volcano.sh/vgpu-number: 1",
                 {"schedulerName: volcano",
                  "annotations: {volcano.sh/resource-strategy-scoring-type: Most}"})),
       "schedulers:\n  packer: {kind: KubeSchedulerConfiguration}\n  volcano: " +
           file("{actions: allocate, tiers: [{plugins: [{name: priority}, {name: predicates}]}]}"));
  EXPECT_THAT(
      warnings.all(),
      ElementsAre(HasSubstr(R"(Pod default/lost: schedulerName: "yunikorn" is not among)"),
                  HasSubstr("its scheduler has no deviceshare.VGPUEnable"),
                  HasSubstr("resource-strategy-fit scores it 0"),
                  HasSubstr(R"(schedulers.packer: no pod has the schedulerName "packer")")));
  EXPECT_THAT(errorOf([&] { read(kSlowT4, "", "schedulers: {volcano: lost.conf}"); }),
              HasSubstr("schedulers.volcano: there is no file"));
}

}  // namespace
}  // namespace gpuscale::test
