// Which groups grow under cluster-autoscaler's flags, and which nodes those flags keep.

#include <fmt/format.h>

#include "autoscaler/offline/estimate.h"
#include "autoscaler/offline/survey.h"
#include "base/random.h"
#include "test/support/choices.h"

namespace gpuscale::test {
namespace {

using estimator::Policy;
using Flags = std::vector<std::string>;

constexpr const char* kSizes = R"(
- {name: small, maxSize: 9, pricePerHour: 3, resources: {cpu: 2, memory: 8Gi}}
- {name: medium, maxSize: 9, pricePerHour: 1, resources: {cpu: 4, memory: 32Gi}}
- {name: large, maxSize: 9, pricePerHour: 9, resources: {cpu: 16, memory: 64Gi}})";

constexpr const char* kZones =
    "- {name: z, zones: [a, b, c], maxSize: 3, resources: {cpu: 2, memory: 8Gi}}\n";
constexpr const char* kBalance = "--balance-similar-node-groups";

std::string web(int replicas, const std::string& limits = "cpu: 2, memory: 8Gi") {
  return workload("Deployment", "web", replicas, limits);
}

std::string nodeOf(const std::string& group, const std::string& name) {
  return node(name, "cpu: 2, memory: 1Gi, pods: 9",
              {.metadata = "annotations: {gpuscale/node-group: " + group + "}"});
}

class Choice : public testing::Test {
 protected:
  /// Returns the nodes to buy, as JSON.
  std::string buy(const std::string& groups, const std::string& yaml, const Flags& flags,
                  Policy policy = Policy::kStock) {
    warnings = Warnings();
    result = autoscaler::estimate(groupsOf(groups), objectsOf(yaml),
                                  {settingsOf(flags, warnings, policy), 1, true}, warnings);
    return at(toValue(result), "nodes");
  }

  Value survey(const std::string& groups, const std::string& yaml, const Flags& flags,
               Policy policy = Policy::kStock) {
    return toValue(autoscaler::survey(groupsOf(groups), objectsOf(yaml),
                                      settingsOf(flags, warnings, policy), warnings));
  }

  Warnings warnings;
  autoscaler::Estimate result;
};

TEST_F(Choice, EachExpanderGoesByItsOwnNumberAndShowsIt) {
  EXPECT_EQ(buy(kSizes, web(4), {}), R"({"small":4})");
  EXPECT_EQ(buy(kSizes, web(4), {"--expander=least-nodes"}), R"({"large":1})");
  EXPECT_THAT(result.passedOver,
              Contains(Pair("small", "the number of nodes would be 4, against 1 for large")));
  EXPECT_EQ(buy(kSizes, web(20), {"--expander=most-pods"}), R"({"large":3})");
  EXPECT_THAT(
      result.passedOver,
      Contains(Pair("small", "the number of pods placed would be 9, against 20 for large")));
  EXPECT_EQ(buy(kSizes, web(4), {"--expander=price"}), R"({"medium":2})");
  // Its price is that of its pods, and 4 cores where 1 is preferred: 1 + 3 (1 - tanh(1/15)).
  EXPECT_THAT(result.passedOver, Contains(Pair("small", HasSubstr("against 3.8 for medium"))));
  EXPECT_EQ(buy(kSizes, web(4), {"--expander=grpc"}), R"({"medium":2})");
}

TEST_F(Choice, ALaterExpanderBreaksTheTiesOfAnEarlierOne) {
  EXPECT_EQ(buy(kSizes, web(10), {"--expander=most-pods,least-nodes"}), R"({"large":2})");
  EXPECT_EQ(buy(kSizes, web(10), {"--expander=most-pods,price"}), R"({"medium":5})");
}

TEST_F(Choice, ThePriceExpanderBuysNothingWithoutPrices) {
  EXPECT_EQ(buy("- {name: g, maxSize: 9, resources: {cpu: 2, memory: 8Gi}}", web(1),
                {"--expander=price"}),
            "{}");
  EXPECT_THAT(result.unplaced.at(0).reasons, ElementsAre(Pair("g", HasSubstr("no pricePerHour"))));
}

TEST_F(Choice, TheHighestPriorityThatMatchesAnyPartOfANameWins) {
  const Flags flags = {"--expander=priority,least-waste"};
  EXPECT_EQ(buy(kSizes, web(4) + priorityMap("{10: [arg, ediu], 20: [^l]}", "default"), flags),
            R"({"large":1})");
  EXPECT_THAT(result.passedOver,
              ElementsAre(Pair("small", HasSubstr("no priority")),
                          Pair("medium", "its priority would be 10, against 20 for large")));
  EXPECT_THAT(warnings.all(), IsEmpty());
  EXPECT_EQ(buy(kSizes, web(4) + priorityMap("{-2: [large]}"), flags), R"({"small":4})");
}

TEST_F(Choice, AMissingOrBadConfigMapIsNamedAndKeepsEveryGroup) {
  for (const std::string& map :
       {std::string(), priorityMap(""), priorityMap("{high: [large]}"), priorityMap("{1: ['*']}"),
        priorityMap("{1: large}"), priorityMap("[large"), priorityMap("{1: [other]}"),
        priorityMap("{1: [large]}", "elsewhere")}) {
    EXPECT_EQ(
        buy(kSizes, web(4) + map, {"--expander=priority,least-waste", "--namespace=kube-system"}),
        R"({"small":4})");
    EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("cluster-autoscaler-priority-expander")))
        << map;
  }
}

TEST_F(Choice, BalancingFillsTheSmallestGroupsAndGoesBeyondOneMaxSize) {
  EXPECT_EQ(buy(kZones, web(4) + nodeOf("z-a", "m") + nodeOf("z-a", "n"), {kBalance}),
            R"({"z-b":2,"z-c":2})");
  EXPECT_THAT(result.passedOver, ElementsAre(Pair("z-a", HasSubstr("at size 2, balancing"))));
  EXPECT_EQ(buy(kZones, web(6), {kBalance}), R"({"z-a":2,"z-b":2,"z-c":2})");
}

TEST_F(Choice, ALabelOrASizeDefeatsBalancingUnlessAFlagAllowsIt) {
  const std::string groups = R"(
- {name: a, maxSize: 9, resources: {cpu: 2, memory: 100Gi}, labels: {pool: a, kind: x}}
- {name: b, maxSize: 9, resources: {cpu: 2, memory: 103Gi}, labels: {pool: b, kind: x}})";
  EXPECT_EQ(buy(groups, web(4), {kBalance}), R"({"a":4})");
  EXPECT_THAT(result.passedOver,
              ElementsAre(Pair("b", HasSubstr("memory is 103Gi, against 100Gi"))));
  Flags flags = {kBalance, "--memory-difference-ratio=0.03"};
  EXPECT_EQ(buy(groups, web(4), flags), R"({"a":4})");
  EXPECT_THAT(result.passedOver, ElementsAre(Pair("b", HasSubstr("the label pool"))));
  flags.emplace_back("--balancing-ignore-label=pool");
  EXPECT_EQ(buy(groups, web(4), flags), R"({"a":2,"b":2})");
  EXPECT_EQ(buy(groups, web(4), {kBalance, "--balancing-label=kind"}), R"({"a":2,"b":2})");
}

TEST_F(Choice, NoFlagsOverfillANodeOrPassALimit) {
  const Flags expanders = {"least-waste", "most-pods", "least-nodes", "price", "random", "grpc"};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    std::map<std::string, std::int64_t> cores;
    std::string groups;
    for (const char* name : {"a", "b", "c"}) {
      cores[name] = 1 + static_cast<std::int64_t>(random.below(8));
      groups += fmt::format(
          "- {{name: {}, maxSize: 4, pricePerHour: 1, resources: {{cpu: {}, memory: 1Gi}}, "
          "autoscaling: {{zeroOrMaxNodeScaling: {}}}}}\n",
          name, cores[name], random.below(4) == 0);
    }
    const auto most = static_cast<std::int64_t>(1 + random.below(50));
    buy(groups, web(30, "cpu: 1"),
        {kBalance, "--balancing-label=kubernetes.io/os", fmt::format("--cores-total=0:{}", most),
         "--expander=" + expanders[seed % expanders.size()]});
    std::int64_t bought = 0;
    for (const auto& purchase : result.bill.purchases) {
      EXPECT_LE(purchase.nodes, 4);
      bought += purchase.nodes * cores[purchase.group];
    }
    EXPECT_LE(bought, most);
    EXPECT_EQ(result.pods - result.unplacedPods(), std::min<std::int64_t>(bought, 30));
    std::map<std::string, std::int64_t> used;
    for (const auto& place : result.placements.value_or(decltype(result.placements)::value_type()))
      EXPECT_LE(++used[place.node], cores[place.group.value_or("")]);
  }
}

TEST_F(Choice, ALimitCountsExistingNodesAndSaysWhatItLeaves) {
  const std::string group = "- {name: g, maxSize: 9, resources: {cpu: 2, memory: 8Gi}}";
  EXPECT_EQ(buy(group, web(9) + nodeOf("none", "n"), {"--cores-total=0:7"}), R"({"g":2})");
  EXPECT_THAT(result.unplaced.at(0).reasons,
              ElementsAre(Pair("g", "--cores-total=0:7 leaves 1, and a node takes 2")));
  EXPECT_EQ(buy(group, web(9), {"--memory-total=0:30"}), R"({"g":3})");
  EXPECT_THAT(result.unplaced.at(0).reasons,
              ElementsAre(Pair("g", HasSubstr("leaves 6Gi, and a node takes 8Gi"))));
}

TEST_F(Choice, StockCountsUnitsOfTheGpuResourceAndBestCountsCards) {
  const auto cards = [](const std::string& more) {
    return "- {name: g, maxSize: 9, resources: {cpu: 2, memory: 8Gi}, gpu: {model: A100-40GB, "
           "count: 2, " +
           more + "}}";
  };
  const Flags flags = {"--gpu-total=A100-40GB:0:4"};
  for (const auto& [more, nodes] :
       {std::pair("expose: dra", 5), std::pair("timeSlices: 2", 1),
        std::pair("mig: {strategy: mixed, profiles: {1g.5gb: 7}}", 5)}) {
    EXPECT_EQ(buy(cards(more), web(5), flags), fmt::format(R"({{"g":{}}})", nodes));
    EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("for a node with 2 cards")));
    EXPECT_EQ(buy(cards(more), web(5), flags, Policy::kBest), R"({"g":2})");
    EXPECT_THAT(warnings.all(), IsEmpty());
  }
  buy(cards(""), web(1), {"--gpu-total=A100:0:4"});
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("limits no group")));
}

constexpr const char* kAtomic =
    "- {name: g, maxSize: 4, resources: {cpu: 2, memory: 8Gi}, autoscaling: "
    "{zeroOrMaxNodeScaling: true}}";

TEST_F(Choice, AZeroOrMaxGroupIsBoughtWholeOrNotAtAll) {
  EXPECT_EQ(buy(kAtomic, web(1), {}), R"({"g":4})");
  EXPECT_EQ(buy(kAtomic, web(1), {"--max-nodes-total=3"}), "{}");
  EXPECT_THAT(result.passedOver, ElementsAre(Pair("g", HasSubstr("needs 4 nodes at once"))));
}

TEST_F(Choice, ASurveyKeepsMinimumsAndZeroOrMaxGroups) {
  const std::string two = nodeOf("g", "m") + nodeOf("g", "n");
  const Value floor = survey("- {name: g, maxSize: 9, resources: {cpu: 2, memory: 8Gi}}", two,
                             {"--cores-total=1:9"});
  EXPECT_EQ(at(floor, "nodes/m/removable"), "true");
  EXPECT_EQ(at(floor, "nodes/n/blockers/0/code"), "MinimalResourceLimitExceeded");
  EXPECT_THAT(at(survey(kAtomic, two, {}), "nodes/m/blockers/0/message"),
              HasSubstr("externalgrpc"));
  EXPECT_EQ(at(survey(kAtomic, nodeOf("g", "m"), {}), "nodes/m/removable"), "true");
  EXPECT_EQ(at(survey(kAtomic, two, {}, Policy::kBest), "nodes/m/removable"), "true");
  EXPECT_THAT(at(survey(kAtomic, two + replica("p", "n", "cpu: 2"), {}, Policy::kBest),
                 "nodes/m/blockers/0/message"),
              HasSubstr("only 1 of its 2 nodes"));
}

TEST_F(Choice, BadValuesAreErrorsAndBestNamesTheFlagsThatItIgnores) {
  for (const char* bad : {"--expander=cheap", "--expander=", "--expander=price,price",
                          "--expander=random,price", "--cores-total=8", "--cores-total=9:8",
                          "--memory-total=0:8Gi", "--gpu-total=0:8", "--gpu-total=:0:8"}) {
    const std::string flag(bad, std::string_view(bad).find('='));
    EXPECT_THAT(errorOf([&] { settingsOf({bad}, warnings); }), HasSubstr(flag)) << bad;
  }
  settingsOf({"--expander=price", kBalance, "--cores-total=0:8"}, warnings, Policy::kBest);
  EXPECT_THAT(warnings.all(),
              ElementsAre(HasSubstr("--expander has no effect"), HasSubstr(kBalance)));
}

}  // namespace
}  // namespace gpuscale::test
