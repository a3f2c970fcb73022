#include "estimator/filters.h"

#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

struct Fit {
  std::int64_t capacity;
  std::string reason;
};

/// Also checks that there is a reason exactly when the answer is no.
Fit fit(const std::string& nodeYaml, const std::string& podYaml) {
  estimator::Snapshot snapshot;
  const estimator::NodeState state = snapshot.emptyState(parse<kube::Node>(nodeYaml));
  const estimator::ShapePtr shape = snapshot.shapes().shapeOf(parse<kube::Pod>(podYaml)->spec);
  Fit answer{capacityOf(state, *shape), whyNot(state, *shape, snapshot.resources())};
  EXPECT_EQ(answer.capacity > 0, answer.reason.empty()) << answer.reason;
  return answer;
}

TEST(Fit, AGpuPodFitsWhileItsRequestIsAtMostWhatIsFree) {
  EXPECT_EQ(fit(node("n", kGpuNode), pod("p", "nvidia.com/gpu: 3")).capacity, 1);
  EXPECT_EQ(fit(node("n", kGpuNode), pod("p", "nvidia.com/gpu: 4, cpu: 8, memory: 32Gi")).capacity,
            1);
  EXPECT_EQ(fit(node("n", kGpuNode), pod("p", "nvidia.com/gpu: 5")).reason,
            "nvidia.com/gpu: needs 5, a node has 4");
}

TEST(Fit, APodThatAsksOnlyForAGpuIsNotEmpty) {
  EXPECT_EQ(fit(node("n", kGpuNode), pod("p", kOneGpu)).capacity, 4);
  EXPECT_EQ(fit(node("n", "cpu: 8, pods: 9"), pod("p", kOneGpu)).reason,
            "nvidia.com/gpu: needs 1, a node has 0");
  EXPECT_EQ(fit(node("n", "cpu: 8, pods: 9"), pod("p", "nvidia.com/gpu: 0")).capacity, 9);
}

TEST(Fit, AnyExtendedResourceCounts) {
  EXPECT_EQ(
      fit(node("n", "pods: 99, a.io/x: 20, a.io/y: 7"), pod("p", "a.io/x: 4, a.io/y: 2")).capacity,
      3);
}

TEST(Fit, OneByteDecides) {
  EXPECT_EQ(fit(node("n", "pods: 9, memory: 1Gi"), pod("p", "memory: 1073741825")).reason,
            "memory: needs 1073741825, a node has 1Gi");
}

TEST(Fit, EveryHardTaintMustBeTolerated) {
  const std::string tainted = node(
      "n", kGpuNode,
      {"taints: [{key: k, value: v, effect: NoSchedule}, {key: soft, effect: PreferNoSchedule}]"});
  const auto with = [&](const std::string& toleration) {
    return fit(tainted, pod("p", "", {"tolerations: [" + toleration + "]"})).reason;
  };
  for (const char* toleration :
       {"{key: k, value: v}", "{key: k, operator: Exists}", "{operator: Exists}"}) {
    EXPECT_EQ(with(toleration), "") << toleration;
  }
  for (const char* toleration : {"", "{key: k}", "{key: k, value: v, effect: NoExecute}"}) {
    EXPECT_EQ(with(toleration), "taint k=v:NoSchedule is not tolerated") << toleration;
  }
}

TEST(Fit, ASelectorAndAnyOneAffinityTermMustMatch) {
  const std::string labelled = node("n", kGpuNode, {.metadata = "labels: {zone: a, mem: '40'}"});
  EXPECT_EQ(fit(labelled, pod("p", "", {"nodeSelector: {zone: b}"})).reason,
            "nodeSelector: needs zone=b, a node has a");
  const auto admitted = [&](const std::string& terms) {
    return fit(labelled,
               pod("p", "",
                   {"affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                    "{nodeSelectorTerms: [" +
                    terms + "]}}}"}))
               .capacity > 0;
  };
  const std::vector<std::pair<std::string, bool>> expressions = {
      {"{key: zone, operator: In, values: [b, a]}", true},
      {"{key: zone, operator: NotIn, values: [a]}", false},
      {"{key: none, operator: NotIn, values: [a]}", true},
      {"{key: none, operator: Exists}", false},
      {"{key: none, operator: DoesNotExist}", true},
      {"{key: mem, operator: Gt, values: ['9']}", true},
      {"{key: mem, operator: Lt, values: ['40']}", false},
      {"{key: zone, operator: Gt, values: ['1']}", false},
      {"{key: zone, operator: Exists}, {key: none, operator: Exists}", false}};
  for (const auto& [expression, matches] : expressions) {
    EXPECT_EQ(admitted("{matchExpressions: [" + expression + "]}"), matches) << expression;
  }
  EXPECT_FALSE(admitted("{}"));
  EXPECT_TRUE(admitted("{}, {matchFields: [{key: metadata.name, operator: In, values: [n]}]}"));
}

TEST(Fit, ACordonKeepsOffAllWhoDoNotTolerateIt) {
  const std::string cordoned = node("n", kGpuNode, {"unschedulable: true"});
  EXPECT_EQ(fit(cordoned, pod("p", "")).reason, "the node is cordoned");
  EXPECT_EQ(fit(cordoned, pod("p", "", {"tolerations: [{operator: Exists}]"})).reason, "");
}

}  // namespace
}  // namespace gpuscale::test
