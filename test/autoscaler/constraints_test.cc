#include <map>
#include <ranges>

#include <fmt/format.h>

#include "test/support/estimates.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using estimator::Policy;

constexpr const char* kHost = "kubernetes.io/hostname";
constexpr const char* kZone = "topology.kubernetes.io/zone";
constexpr const char* kSmall = "- {name: g, maxSize: 999, resources: {cpu: 20, memory: 64Gi}}\n";
constexpr const char* kZonal =
    "- {name: g, maxSize: 3, zones: [a, b, c], resources: {cpu: 20, memory: 64Gi}}\n";

std::string affinityTo(const std::string& kind, const std::string& key, const std::string& app) {
  return fmt::format(
      "affinity: {{{}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {}, "
      "labelSelector: {{matchLabels: {{app: {}}}}}}}]}}}}",
      kind, key, app);
}

std::string spreadOver(const std::string& key, const std::string& more) {
  return fmt::format(
      "topologySpreadConstraints: [{{whenUnsatisfiable: DoNotSchedule, topologyKey: {}, "
      "labelSelector: {{matchLabels: {{app: w}}}}, {}}}]",
      key, more);
}

std::string replicasOf(int count, const std::string& spec, const std::string& limits = "cpu: 1") {
  return workload("Deployment", "w", count, limits, {spec});
}

class Constraints : public testing::TestWithParam<Policy> {
 protected:
  static autoscaler::Estimate run(const std::string& groups, const std::string& yaml) {
    return estimateFor(groups, yaml, {GetParam()});
  }
  static std::string buy(const std::string& groups, const std::string& yaml) {
    return summaryOf(run(groups, yaml));
  }
  static std::string reason(const std::string& groups, const std::string& yaml,
                            const std::string& group) {
    return at(toValue(run(groups, yaml)), "unplaced/0/reasons/" + group);
  }
};

INSTANTIATE_TEST_SUITE_P(Both, Constraints, testing::Values(Policy::kStock, Policy::kBest),
                         [](const auto& test) { return std::string(nameOf(test.param)); });

TEST_P(Constraints, AHostPortIsHeldByOnePodOfANode) {
  const auto port = [](const std::string& fields) {
    return "initContainers: [{name: s, restartPolicy: Always, ports: [{containerPort: 1, " +
           fields + "}]}]";
  };
  const auto other = [&](const std::string& fields) {
    return workload("Job", "o", 2, "cpu: 1", {port(fields)});
  };
  const std::string three = replicasOf(3, port("hostPort: 80"));
  EXPECT_EQ(buy(kSmall, three + other("hostPort: 80")), R"(5 on {"g":5})");
  EXPECT_EQ(buy(kSmall, three + other("hostPort: 80, protocol: UDP")), R"(5 on {"g":3})");
  EXPECT_THAT(
      reason(kSmall, three + workload("DaemonSet", "d", 0, "", {port("hostPort: 80")}), "g"),
      HasSubstr("hostPort 80/TCP"));
}

TEST_P(Constraints, AntiAffinityHoldsInBothDirections) {
  EXPECT_EQ(buy(kSmall, replicasOf(50, affinityTo("podAntiAffinity", kHost, "w"))),
            R"(50 on {"g":50})");
  for (const char* limits : {"cpu: 100m", "cpu: 5"}) {
    EXPECT_EQ(buy(kSmall, workload("Job", "o", 2, limits) +
                              replicasOf(2, affinityTo("podAntiAffinity", kHost, "o"))),
              R"(4 on {"g":2})");
  }
  const std::string perZone = replicasOf(4, affinityTo("podAntiAffinity", kZone, "w"));
  EXPECT_EQ(buy(kZonal, perZone), R"(3 on {"g-a":1,"g-b":1,"g-c":1})");
  EXPECT_THAT(reason(kZonal, perZone, "g-b"), HasSubstr("b has one such pod"));
}

TEST_P(Constraints, AffinityFollowsItsPartnerWhateverTheirSizes) {
  const std::string db =
      workload("Job", "db", 1, "cpu: 1", {"nodeSelector: {topology.kubernetes.io/zone: b}"});
  EXPECT_EQ(buy(kZonal, replicasOf(3, affinityTo("podAffinity", kZone, "db"), "cpu: 15") + db),
            R"(4 on {"g-b":3})");
  EXPECT_THAT(reason(kZonal, replicasOf(1, affinityTo("podAffinity", kZone, "db")), "g-a"),
              HasSubstr("a has no such pod"));
}

TEST_P(Constraints, ASpreadOverNodesIsHeldDownByOneThatIsTooSmall) {
  const std::string pods = replicasOf(203, spreadOver(kHost, "maxSkew: 2"));
  const autoscaler::Estimate result = run(kSmall, pods);
  EXPECT_EQ(summaryOf(result), R"(203 on {"g":11})");
  std::map<std::string, int> counts;
  for (const auto& line :
       result.placements.value_or(std::vector<autoscaler::Estimate::Placement>()))
    ++counts[line.node];
  const auto [least, most] = std::ranges::minmax(counts | std::views::values);
  EXPECT_LE(most - least, 2);
  EXPECT_EQ(buy(kSmall, pods + node("tiny", "cpu: 10m, pods: 9",
                                    {.metadata = "labels: {kubernetes.io/hostname: tiny}"})),
            R"(203 on {"g":102})");
}

TEST_P(Constraints, ASpreadKnowsOnlyTheZonesThatHaveNodesUnlessItHasMinDomains) {
  EXPECT_EQ(run(kZonal, replicasOf(6, spreadOver(kZone, "maxSkew: 1"))).bill.totalNodes, 1);
  EXPECT_EQ(buy(kZonal, replicasOf(6, spreadOver(kZone, "maxSkew: 1, minDomains: 3"))),
            R"(6 on {"g-a":1,"g-b":1,"g-c":1})");
}

TEST_P(Constraints, AVolumeHoldsItsPodToAZone) {
  const std::string mounts = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]";
  EXPECT_EQ(buy(kZonal, zonalVolume("data", kZone, "c") + replicasOf(1, mounts)),
            R"(1 on {"g-c":1})");
  EXPECT_THAT(reason(kZonal, zonalVolume("data", kZone, "x") + replicasOf(1, mounts), "g-a"),
              HasSubstr("volume v"));
  Warnings warnings;
  estimateFor(kZonal, replicasOf(1, mounts), {GetParam(), {}, &warnings});
  EXPECT_THAT(warnings.all(),
              ElementsAre(HasSubstr("PersistentVolumeClaim default/data is not in the files")));
}

TEST_P(Constraints, AStatefulSetFindsItsOldClaimsAndMakesNewOnesWhereItsClassAllows) {
  const std::string yaml =
      "---\napiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\n"
      "volumeBindingMode: WaitForFirstConsumer\n"
      "allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: "
      "[a]}]}]\n" +
      zonalVolume("data-db-1", kZone, "c") +
      workload(
          "StatefulSet", "db", 3, "cpu: 15",
          {.workload =
               "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]"});
  const Value result = toValue(run(kZonal, yaml));
  EXPECT_EQ(at(result, "nodes"), R"({"g-a":2,"g-c":1})");
  EXPECT_EQ(at(result, "placements/1"),
            R"({"pod":"default/db-1","group":"g-c","node":"g-c-0","devices":[]})");
  EXPECT_EQ(at(result, "placements/2/pod"), "default/db-2");
}

TEST_P(Constraints, AnExpendablePodNeitherTakesRoomNorBuysANode) {
  const std::string yaml = node("old", "cpu: 4, pods: 9") +
                           pod("filler", "cpu: 4", {"nodeName: old, priority: -11"}) +
                           pod("more", "cpu: 4", {"priority: -11"}) + pod("real", "cpu: 4");
  EXPECT_EQ(buy(kSmall, yaml), "1 on {}");
}

TEST(SharedCards, BestFitsCardByCardWhereStockTrustsTheSums) {
  const std::string group =
      "- {name: g, maxSize: 9, resources: {cpu: 20, memory: 64Gi, volcano.sh/gpu-number: 4, "
      "volcano.sh/gpu-memory: 20}}";
  const std::string pods = replicasOf(10, "schedulerName: volcano", "volcano.sh/gpu-memory: 3");
  const autoscaler::Estimate best = estimateFor(group, pods);
  EXPECT_EQ(summaryOf(best), R"(10 on {"g":3})");
  EXPECT_EQ(best.lowerBound.nodes, 3);
  EXPECT_EQ(best.stranded.gpus, 6);
  const autoscaler::Estimate stock = estimateFor(group, pods, {Policy::kStock});
  EXPECT_EQ(summaryOf(stock), R"(8 on {"g":2})");
  EXPECT_THAT(at(toValue(stock), "unplaced/0/reasons/g"), HasSubstr("no single card has room"));

  EXPECT_EQ(
      summaryOf(estimateFor(group, pods + workload("Job", "two", 12, "volcano.sh/gpu-memory: 2"))),
      R"(22 on {"g":3})");
  EXPECT_EQ(
      at(toValue(estimateFor(group, pod("p", "volcano.sh/gpu-memory: 6"))), "unplaced/0/reasons/g"),
      "volcano.sh/gpu-memory: needs 6 on one card, a card has 5");
}

}  // namespace
}  // namespace gpuscale::test
