#include <fmt/format.h>

#include "test/scheduler/stage.h"

namespace gpuscale::test {
namespace {

using testing::Each;
using testing::EndsWith;
using testing::StartsWith;

std::string podGroup(const std::string& name, int minMember, const std::string& byTask = "") {
  return fmt::format(
      "---\n{{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {{name: {}}}, "
      "spec: {{minMember: {}, minTaskMember: {{{}}}}}}}\n",
      name, minMember, byTask);
}

struct Role {
  std::string limits = kOneGpu;
  std::string task;
  std::string spec;
};

/// Pods "<group><task>0", "<group><task>1", ...
std::string members(const std::string& group, int count, const Role& role = {}) {
  std::string yaml;
  for (int i = 0; i < count; ++i) {
    yaml += pod(fmt::format("{}{}{}", group, role.task, i), role.limits,
                {role.spec, fmt::format("annotations: {{scheduling.k8s.io/group-name: {}, "
                                        "volcano.sh/task-spec: '{}'}}",
                                        group, role.task)});
  }
  return yaml;
}

TEST(Gangs, OneStartsWholeOrLeavesItsRoomToOthers) {
  Stage stage;
  EXPECT_THAT(
      stage.apply(node("a", kGpuNode) + podGroup("g", 5) + members("g", 5) + pod("p", kOneGpu)),
      ElementsAre("p@a", "g0@", "g1@", "g2@", "g3@", "g4@"));
  EXPECT_EQ(stage.explain("g0"),
            "PodGroup default/g has room for 3 of the 5 pods that it needs, and then on 1 node, "
            "nvidia.com/gpu: needs 1, 0 free");
  EXPECT_THAT(stage.apply(node("b", kGpuNode)), AllOf(SizeIs(5), Not(Contains(EndsWith("@")))));
}

TEST(Gangs, TwoThatArriveTogetherDoNotDeadlock) {
  Stage stage;
  stage.apply(podGroup("g", 3) + podGroup("h", 3) + members("g", 1, {.task = "x"}) +
              members("h", 3) + members("g", 2));
  EXPECT_THAT(stage.apply(node("a", kGpuNode)), ElementsAre("gx0@a", "g0@a", "g1@a"));
  EXPECT_THAT(stage.finish("g0"), IsEmpty());
  EXPECT_THAT(stage.finish("g1"), ElementsAre("h0@a", "h1@a", "h2@a"));
}

TEST(Gangs, PodsAboveTheMinimumComeAfterOtherQuorums) {
  EXPECT_THAT(Stage().apply(node("a", kGpuNode) + podGroup("g", 1) + members("g", 3) +
                            podGroup("h", 2) + members("h", 2)),
              ElementsAre("g0@a", "h0@a", "h1@a", "g1@a", "g2@"));
}

TEST(Gangs, EachRoleNeedsItsOwnMinimum) {
  const std::string gang = members("g", 4, {.task = "worker"}) + members("g", 1, {.task = "ps"});
  EXPECT_THAT(Stage().apply(node("a", kGpuNode) + podGroup("g", 4, "ps: 1, worker: 2") + gang),
              AllOf(Contains("gps0@a"), Contains("gworker3@")));

  const std::string large =
      members("g", 4, {.task = "worker"}) + members("g", 1, {.limits = "cpu: 9", .task = "ps"});
  Stage stage;
  EXPECT_THAT(stage.apply(node("a", kGpuNode) + podGroup("g", 3, "ps: 1, worker: 2") + large),
              Each(EndsWith("@")));
  EXPECT_THAT(stage.explain("gworker0"), HasSubstr("0 of the 1 pod of ps that it needs"));
  // Minimums that add up to more than minMember do not count.
  EXPECT_THAT(Stage().apply(node("a", kGpuNode) + podGroup("g", 2, "ps: 1, worker: 2") + large),
              Contains("gworker3@a"));
}

TEST(Gangs, OneWaitsForItsPodGroupAndForEnoughPods) {
  Stage stage;
  EXPECT_THAT(stage.apply(node("a", kGpuNode) + members("g", 1, {.spec = kByVolcano})),
              ElementsAre("g0@"));
  EXPECT_EQ(stage.explain("g0"), "PodGroup default/g does not exist");
  EXPECT_THAT(stage.apply(podGroup("g", 2)), IsEmpty());
  EXPECT_EQ(stage.explain("g0"), "PodGroup default/g has 1 of the 2 pods that it needs");
  EXPECT_THAT(stage.apply(members("g", 1, {.task = "x", .spec = kByVolcano})),
              ElementsAre("g0@a", "gx0@a"));
}

TEST(Gangs, PodsThatHaveSucceededCountUntilTheRunIsOver) {
  Stage stage;
  stage.apply(node("a", kGpuNode) + podGroup("g", 2) + members("g", 3, {"nvidia.com/gpu: 2"}));
  EXPECT_THAT(stage.finish("g0"), ElementsAre("g2@a"));
  stage.finish("g1");
  stage.finish("g2");
  EXPECT_THAT(stage.apply(members("g", 1)), ElementsAre("g0@"));
}

TEST(Gangs, WithoutItsGangPluginVolcanoStartsAPart) {
  EXPECT_THAT(Stage("{actions: allocate, tiers: [{plugins: [{name: predicates}]}]}")
                  .apply(node("a", kGpuNode) + podGroup("g", 5) + members("g", 5)),
              Contains(EndsWith("@a")).Times(4));
}

TEST(Gangs, OnePreemptsForItsWholeQuorumOrNotAtAll) {
  const std::string full = node("a", kGpuNode) + replica("firm", "a", kOneGpu, {"priority: 9"}) +
                           replica("old", "a", kOneGpu) + replica("new", "a", kOneGpu);
  const Role urgent{.spec = "priority: 5"};
  EXPECT_THAT(Stage().apply(full + podGroup("g", 2) + members("g", 2, urgent)),
              ElementsAre("-new", "g0@a", "g1@a"));
  EXPECT_THAT(Stage().apply(full + podGroup("g", 4) + members("g", 4, urgent)),
              AllOf(SizeIs(4), Each(EndsWith("@"))));
}

TEST(Gangs, OneDoesNotPreemptItsOwnPods) {
  EXPECT_THAT(
      Stage().apply(node("a", kGpuNode) + podGroup("g", 2) +
                    members("g", 1, {.task = "low", .spec = "nodeName: a"}) +
                    members("g", 1, {.limits = "nvidia.com/gpu: 4", .spec = "priority: 5"})),
      ElementsAre("g0@"));
}

TEST(Gangs, VolcanoPreemptsOnlyAboveAMinimum) {
  Stage stage(volcanoConfig("", "allocate, preempt"));
  stage.apply(node("a", kGpuNode) + podGroup("g", 3) + members("g", 4));
  EXPECT_THAT(stage.apply(pod("p", kOneGpu, {"priority: 1"}) + pod("q", kOneGpu, {"priority: 1"})),
              ElementsAre("-g3", "p@a", "q@"));
}

/// Gangs of random sizes and priorities come, and random pods end.
class Churn {
 public:
  explicit Churn(std::uint64_t seed) : random_(seed) {
    stage_.apply(node("a", kGpuNode) + node("b", kGpuNode) + node("c", kGpuNode));
  }

  Stage::Lines step() {
    const auto victim = std::next(stage_.pods().begin(), random_.below(stage_.pods().size() + 1));
    if (victim != stage_.pods().end() && victim->second->isBound())
      return stage_.finish(std::string(victim->first));
    const std::string name = fmt::format("g{}-", quorums_.size());
    const int quorum = quorums_[name] = 1 + static_cast<int>(random_.below(4));
    return stage_.apply(podGroup(name + "x", quorum) +
                        members(name + "x", quorum + static_cast<int>(random_.below(3)),
                                {.limits = fmt::format("nvidia.com/gpu: {}", 1 + random_.below(3)),
                                 .spec = fmt::format("priority: {}", random_.below(3))}));
  }

  /// Call it with the lines of each step.
  void check(const Stage::Lines& lines) {
    for (const std::string& line : lines) {
      const bool isVictim = line.starts_with('-');
      const std::string gang = line.substr(isVictim ? 1 : 0, line.find('x') - (isVictim ? 1 : 0));
      if (!line.ends_with('@')) started_[gang] += isVictim ? -1 : 1;
    }
    for (const auto& [gang, count] : started_) EXPECT_GE(count, quorums_.at(gang)) << gang;
    std::map<std::string, std::int64_t> used;
    for (const auto& [name, pod] : stage_.pods()) {
      if (pod->isBound()) {
        used[pod->nodeName] +=
            kube::quantityOf(pod->spec->totalRequests(), kube::kNvidiaGpu).value();
      } else {
        EXPECT_NE(stage_.explain(name), "") << name;
      }
    }
    EXPECT_THAT(used, Each(Pair(testing::_, testing::Le(4))));
  }

 private:
  Random random_;
  Stage stage_{volcanoConfig("{name: nodeorder}", "allocate, preempt")};
  std::map<std::string, int> quorums_;
  std::map<std::string, int> started_;  // Less those that were preempted.
};

TEST(Gangs, UnderChurnNoneRunsInPartAndNoneWaitsWithoutAReason) {
  std::int64_t victims = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Churn churn(seed);
    for (int i = 0; i < 25; ++i) {
      const Stage::Lines lines = churn.step();
      churn.check(lines);
      victims += std::ranges::count_if(lines, testing::Matches(StartsWith("-")));
    }
  }
  EXPECT_GT(victims, 0);
}

}  // namespace
}  // namespace gpuscale::test
