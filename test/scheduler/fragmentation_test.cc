#include "scheduler/scoring/fragmentation.h"

#include "test/scheduler/stage.h"

namespace gpuscale::test {
namespace {

using scheduler::GpuMachine;
using scheduler::GpuTask;
using scheduler::TaskMix;

GpuTask share(std::int64_t milli) {
  return {.milli = milli, .cards = 1};
}

TaskMix mixOf(const std::vector<std::pair<GpuTask, int>>& kinds) {
  TaskMix mix;
  for (const auto& [task, count] : kinds) {
    for (int i = 0; i < count; ++i) mix.add(task);
  }
  return mix;
}

TEST(Fgd, TakesTheCardThatLeavesTheLeastUnusable) {
  const TaskMix mix = mixOf({{share(500), 1}, {share(1000), 1}});
  EXPECT_EQ(mix.fragmentationOf({.cards = {1000, 300}}), 300);
  EXPECT_EQ(mix.fragmentationOf({.cards = {700, 300}}), 650);
  const scheduler::Seat seat = mix.descend({.cards = {1000, 300}}, share(300));
  EXPECT_EQ(seat.score, 57);
  EXPECT_THAT(seat.cards, ElementsAre(1));
  EXPECT_EQ(mix.descend({.cards = {1000}}, share(300)).score, 41);
}

TEST(Fgd, AllThatIsFreeIsLostToATaskThatCannotRunThere) {
  const GpuMachine machine{4000, {1000, 600}, "T4"};
  for (const GpuTask& task :
       {GpuTask{1000}, {8000, 500, 1}, {1000, 1000, 2}, {1000, 500, 1, {"V100"}}})
    EXPECT_EQ(mixOf({{task, 1}}).fragmentationOf(machine), 1600);
  EXPECT_EQ(mixOf({{{1000, 700, 1, {"V100", "T4"}}, 1}}).fragmentationOf(machine), 600);
}

TEST(Fgd, TypicalTasksAreTheCommonestNinetyFivePercentAndTiesGoToTheLarger) {
  EXPECT_THAT(mixOf({{share(100), 5}, {share(200), 90}, {share(300), 5}}).typical(),
              ElementsAre(Pair(share(200), 90), Pair(share(300), 5)));
  EXPECT_THAT(TaskMix().typical(), IsEmpty());
}

TEST(BestFit, ScoresWhatIsLeftAndTakesTheFullestCard) {
  const scheduler::Seat seat =
      scheduler::bestFit({68'000, {1000, 200, 500, 600}}, {4000, 300, 1}, {128'000, 8});
  EXPECT_EQ(seat.score, 62);  // 100 * (1 - 0.5 * 64 / 128 - 0.5 * 2 / 8)
  EXPECT_THAT(seat.cards, ElementsAre(2));
}

/// The card that a pod of 20% gets where 50% and 70% are free, and most pods ask for 50%.
std::string cardUnder(const std::string& plugin) {
  const auto onCard = [](const std::string& name, const std::string& card, const char* memory) {
    return replica(
        name, "n", std::string("volcano.sh/vgpu-memory: ") + memory,
        {.metadata = "annotations: {volcano.sh/vgpu-ids-new: '" + card + ",NVIDIA,0,0:;'}"});
  };
  Stage stage(kubeConfig(plugin));
  stage.apply(node("n", "pods: 9, volcano.sh/vgpu-memory: 2000",
                   {.metadata = "annotations: {volcano.sh/node-vgpu-register: "
                                "'a,10,1000,NVIDIA-T4,true,hami-core:b,10,1000,NVIDIA-T4,true,"
                                "hami-core:'}"}) +
              onCard("half", "a", "500") + onCard("less", "b", "300") +
              pod("p", "volcano.sh/vgpu-memory: 200"));
  return std::string(stage["p"].meta.annotations.get("volcano.sh/vgpu-ids-new"));
}

TEST(Fgd, InTheSchedulerItKeepsRoomForThePodsThatItHasSeen) {
  EXPECT_EQ(cardUnder("FGDScore"), "b,NVIDIA,200,0:;");
  EXPECT_EQ(cardUnder("BestFitScore"), "a,NVIDIA,200,0:;");
}

TEST(Fgd, InTheSchedulerItDoesNotStrandWholeGpusForWantOfCpu) {
  const std::string cluster = node("tight", "cpu: 8, pods: 9, nvidia.com/gpu: 2") +
                              node("roomy", "cpu: 32, pods: 9, nvidia.com/gpu: 2") +
                              replica("usual", "roomy", "cpu: 4, nvidia.com/gpu: 1") +
                              pod("p", "cpu: 6");
  EXPECT_THAT(Stage(kubeConfig("FGDScore")).apply(cluster), ElementsAre("p@roomy"));
  EXPECT_THAT(Stage(kubeConfig("BestFitScore")).apply(cluster), ElementsAre("p@tight"));
}

TEST(BestFit, InTheSchedulerItScoresAnewOnceALargerNodeJoins) {
  Stage stage(kubeConfig("BestFitScore"));
  EXPECT_THAT(stage.apply(node("a", "cpu: 8, pods: 9") + node("b", "cpu: 8, pods: 9") +
                          replica("on-b", "b", "cpu: 7") + pod("p", "cpu: 1")),
              ElementsAre("p@b"));
  EXPECT_THAT(stage.apply(node("c", "cpu: 32, pods: 9") + replica("on-c", "c", "cpu: 16") +
                          pod("q", "cpu: 1")),
              ElementsAre("q@a"));
}

}  // namespace
}  // namespace gpuscale::test
