// How the loop meets a cloud that fails.

#include <fmt/format.h>

#include "base/document/writer.h"
#include "test/simulator/play.h"
#include "test/support/devices.h"

namespace gpuscale::test {
namespace {

class Faulty : public Play {
 protected:
  /// Both policies prefer the groups in this order.
  static std::string groups(const std::string& first, const std::string& second = "",
                            const std::string& more = "minSize: 0") {
    std::string list;
    int size = 4;
    for (const auto& [name, faults] : {std::pair("a", first), {"b", second}, {"c", ""}}) {
      list += fmt::format(
          "{{name: {0}, maxSize: 9, pricePerHour: {1}, resources: {{cpu: {1}, memory: {1}Gi}}, "
          "gpu: {{model: T4, count: 4}}, "
          "boot: {{delay: 1m}}, faults: [{2}], {3}}},",
          name, size++, faults, more);
    }
    return list;
  }

  /// One for each node.
  std::string pods(int count, const std::string& more = "at: 0s") {
    return apply(workload("Job", "w", count, "cpu: 4, memory: 4Gi, nvidia.com/gpu: 4"), more);
  }

  /// "a b c", from each group's figure.
  static std::string each(const Value& result, const std::string& figure) {
    return fmt::format("{} {} {}", at(result, "groups/a/" + figure),
                       at(result, "groups/b/" + figure), at(result, "groups/c/" + figure));
  }

  static constexpr const char* kBest = "autoscaler: {policy: best}\n";
};

TEST_F(Faulty, AStockoutBacksTheGroupOffAndTheNextStepsInAtOnce) {
  const Value result = play(groups("{kind: stockout, capacity: 1}"), pods(3));
  EXPECT_THAT(
      story,
      ElementsAre(HasSubstr("30s a: adding 3 nodes"),
                  "30s a: fault stockout: 2 of 3 new instances can't be had",
                  "30s a: backed off for 5m, since 2 instances failed: the cloud is out of stock",
                  "30s a: giving up 2 instances", HasSubstr("30s b: adding 3 nodes"),
                  HasSubstr("removing it")));
  // 1.36 counts on no node of a group that is backed off, so it buys one too many.
  EXPECT_EQ(each(result, "peak"), "1 3 0");
  EXPECT_EQ(
      each(play(groups("{kind: stockout, capacity: 1}"), pods(3), "autoscaler: {version: '1.35'}"),
           "peak"),
      "1 2 0");
  EXPECT_EQ(each(play(groups("{kind: stockout, capacity: 1}"), pods(3), kBest), "peak"), "1 2 0");
}

TEST_F(Faulty, ARefusedOrLostCallBacksTheGroupOff) {
  for (const char* fault : {"{kind: quota}", "{kind: rpcError}"}) {
    const Value result = play(groups(fault), pods(2));
    EXPECT_EQ(each(result, "peak"), "0 2 0");
    EXPECT_EQ(at(result, "waitSeconds/max"), "100");
  }
}

TEST_F(Faulty, AnAnswerAfterTheDeadlineIsAFailureThoughTheNodesCome) {
  EXPECT_EQ(each(play(groups("{kind: rpcDelay, delay: 4s}"), pods(2)), "peak"), "2 0 0");
  EXPECT_EQ(each(play(groups("{kind: rpcDelay, delay: 6s, for: 1m}"), pods(2)), "peak"), "2 2 0");
  EXPECT_THAT(story, Contains("35s a: backed off for 5m, since the provider gave no answer in 5s"));
  EXPECT_EQ(each(play(groups("{kind: rpcDelay, delay: 6s, for: 1m}"), pods(2), kBest), "peak"),
            "2 0 0");
}

TEST_F(Faulty, StockAsksAgainAtOnceForNodesThatNeverRegisterAndBestMovesOn) {
  const std::string dead = groups("{kind: neverRegister, for: 40m}");
  const Value stock = play(dead, pods(2));
  EXPECT_THAT(story, AllOf(Contains("15m40s a: giving up 2 instances"),
                           Contains(HasSubstr("15m40s a: adding 2 nodes")),
                           Not(Contains(HasSubstr("backed off")))));
  EXPECT_EQ(at(stock, "waitSeconds/max"), "2820");
  const Value best = play(dead, pods(2), kBest);
  EXPECT_EQ(each(best, "peak"), "0 2 0");
  EXPECT_EQ(at(best, "waitSeconds/max"), "970.25");
}

TEST_F(Faulty, NodesThatNeverStartTimeOutAndStayForTheUnreadyTime) {
  for (const char* fault : {"{kind: neverReady}", "{kind: noGpus}"}) {
    const Value stock = play(groups(fault), pods(2));
    EXPECT_THAT(
        story, AllOf(Contains("15m40s a: backed off for 5m, since its nodes were not ready in 15m"),
                     Contains("35m50s a-0: removing it, as it is empty")));
    EXPECT_EQ(each(stock, "final"), "0 2 0");
    const Value best = play(groups(fault), pods(2), kBest);
    EXPECT_THAT(story, Contains("16m250ms a: giving up 2 instances"));
    EXPECT_EQ(each(best, "final"), "0 2 0");
  }
}

TEST_F(Faulty, StockSkipsAGroupWhoseNodesAreMostlyBroken) {
  play(groups("{kind: neverReady, from: 1s}", "", "initialSize: 0") +
           "{name: big, minSize: 20, maxSize: 20, resources: {cpu: 1, memory: 1Gi}}",
       pods(4) + apply(pod("late", "cpu: 4, memory: 4Gi, nvidia.com/gpu: 4"), "at: 25m"));
  EXPECT_THAT(story, AllOf(Contains(HasSubstr("25m30s b: adding 1 node")),
                           Contains(HasSubstr("a: adding")).Times(1)));
}

TEST_F(Faulty, BestNeverCirclesBetweenTwoDeadGroups) {
  for (const char* first :
       {"neverRegister", "neverReady", "noGpus", "stockout", "quota", "rpcError"}) {
    for (const char* second : {"neverRegister", "neverReady", "stockout"}) {
      const Value result =
          play(groups(fmt::format("{{kind: {}}}", first), fmt::format("{{kind: {}}}", second)),
               pods(2), kBest);
      EXPECT_EQ(each(result, "final"), "0 0 2") << first << second;
      EXPECT_THAT(story, Contains(HasSubstr(": adding")).Times(3)) << first << second;
    }
  }
}

TEST_F(Faulty, BestGoesBackToAGroupForNewPodsAndForWhatNoOtherTakes) {
  const std::string flaky = groups("{kind: stockout, for: 10m}");
  EXPECT_EQ(
      each(play(flaky, pods(1) + apply(pod("late", "cpu: 4, nvidia.com/gpu: 4"), "at: 1h"), kBest),
           "final"),
      "1 1 0");
  EXPECT_EQ(each(play(flaky, pods(20), kBest), "final"), "2 9 9");
}

TEST_F(Faulty, BestGoesBackToAGroupForPodsOfAHigherPriority) {
  const auto group = [](const char* name, const char* faults) {
    return fmt::format(
        "{{name: {0}, maxSize: 1, labels: {{pool: {0}}}, resources: {{cpu: 4, memory: 4Gi}}, "
        "faults: [{1}]}},",
        name, faults);
  };
  // The cluster may have one node. Both pods wait for that of c to go, until after a's backoff.
  const Value result =
      play(group("a", "{kind: stockout, for: 1m}") + group("b", "") + group("c", ""),
           apply(pod("urgent", "cpu: 4", {"priority: 1000, nodeSelector: {pool: a}"}), "at: 0s") +
               apply(pod("short", "cpu: 4", {"nodeSelector: {pool: c}"}), "at: 1m, runFor: 1m") +
               apply(pod("idle", "cpu: 4", {"nodeSelector: {pool: b}"}), "at: 2m"),
           "autoscaler: {policy: best, flags: [--max-nodes-total=1]}\nduration: 30m");
  EXPECT_EQ(at(result, "groups/a/final"), "1");
  EXPECT_EQ(at(result, "groups/b/peak"), "0");
}

TEST_F(Faulty, BestCountsOnBootingNodesBesideFailedOnesThatCannotBeDeleted) {
  const Value result =
      play(groups("{kind: stockout, for: 1m}, {kind: rpcError, rpcs: [DeleteNodes]}"),
           pods(1) + apply(pod("late", "cpu: 4, nvidia.com/gpu: 4"), "at: 1h"),
           std::string(kBest) + "duration: 2h");
  EXPECT_EQ(each(result, "final"), "1 1 0");
  EXPECT_THAT(story, Contains(HasSubstr(": adding")).Times(3));
}

TEST_F(Faulty, PreemptedPodsCountAsEvictedAndStartAnew) {
  const Value result = play(groups("{kind: preempt, from: 10m}"), pods(2, "runFor: 30m"));
  EXPECT_EQ(at(result, "pods"), R"({"total":4,"scheduled":4,"unscheduled":0,"evicted":2})");
  EXPECT_THAT(story, Contains("10m a: fault preempt: a-1 is preempted"));
  EXPECT_EQ(each(result, "final"), "0 0 0");
}

TEST_F(Faulty, AFailedCardTakesNoNewPod) {
  for (const auto& [exposure, step] :
       {std::pair("device-plugin", workload("Job", "w", 4, kOneGpu)),
        {"dra", claimTemplate("t", exactly(kWholeCard)) +
                    workload("Job", "w", 4, "cpu: 1", {fromTemplate("t")})}}) {
    const Value result =
        play(fmt::format("{{name: a, minSize: 1, maxSize: 9, resources: {{cpu: 8, memory: 8Gi}}, "
                         "gpu: {{model: T4, count: 4, expose: {}}}, "
                         "faults: [{{kind: gpuFailure, for: 1h}}]}}",
                         exposure),
             apply(step, "at: 1m"), "duration: 30m");
    EXPECT_EQ(at(result, "groups/a/peak"), "2") << exposure;
    EXPECT_EQ(at(result, "pods/unscheduled"), "0") << exposure;
  }
}

TEST_F(Faulty, ARunThatCanOnlyFailIsCutShortAndOneThatCanRecoverIsNot) {
  const auto alone = [](const char* fault) {
    return fmt::format(
        "{{name: a, maxSize: 9, resources: {{cpu: 4, memory: 4Gi}}, gpu: {{model: T4, count: 4}}, "
        "faults: [{}]}}",
        fault);
  };
  EXPECT_EQ(at(play(alone("{kind: stockout, for: 10d}"), pods(1)), "pods/unscheduled"), "0");
  EXPECT_THAT(warnings.all(), IsEmpty());
  EXPECT_THAT(at(play(alone("{kind: stockout}"), pods(1)), "pending"),
              HasSubstr("backed off for 30m more"));
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("scale-ups keep failing")));
}

TEST_F(Faulty, ACallThatTheLoopNeverMakesIsNamed) {
  play(groups("{kind: rpcError, rpcs: [TargetSize]}"), pods(1));
  EXPECT_THAT(warnings.all(),
              ElementsAre(HasSubstr("rpcError on NodeGroupTargetSize has no effect")));
}

TEST_F(Faulty, LeavingOutIdleLoopsChangesNothingWhateverFails) {
  const auto kinds = provider::faultKindNames();
  for (std::size_t i = 0; i < 4 * kinds.size(); ++i) {
    const std::string faults =
        groups(fmt::format("{{kind: {}, probability: 0.7, for: 50m}}", kinds[i % kinds.size()]),
               fmt::format("{{kind: {}, from: 10m, probability: 0.5}}",
                           kinds[(i + (i / kinds.size()) + 1) % kinds.size()]));
    const simulator::Scenario scenario =
        read(faults, pods(6, "runFor: 25m, every: 47m, times: 3"),
             fmt::format("duration: 4h\nseed: {}\nautoscaler: {{policy: {}, version: '1.3{}'}}", i,
                         i % 2 == 0 ? "stock" : "best", i % 4 < 2 ? 6 : 4));
    EXPECT_EQ(toJson(toValue(simulate(scenario, warnings))),
              toJson(toValue(simulate(scenario, warnings, {.runsWhenIdle = true}))))
        << faults;
  }
}

}  // namespace
}  // namespace gpuscale::test
