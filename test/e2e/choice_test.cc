// The groups that a real cluster-autoscaler grows, against those that `stock` predicts.

#include <algorithm>
#include <set>

#include "autoscaler/offline/estimate.h"
#include "test/support/autoscalers.h"
#include "test/support/certificate.h"
#include "test/support/choices.h"

namespace gpuscale::test {
namespace {

using Flags = std::vector<std::string>;

/// For pods of 2 cores, 8Gi and a GPU: `snug` wastes least, and `cheap` costs least.
constexpr const char* kGpuGroups = R"(
- {name: snug, maxSize: 9, pricePerHour: 30, resources: {cpu: 4, memory: 16Gi}, gpu: {model: A100-40GB, count: 8}}
- {name: cheap, maxSize: 9, pricePerHour: 2, resources: {cpu: 8, memory: 64Gi}, gpu: {model: T4, count: 2}}
- {name: roomy, maxSize: 9, pricePerHour: 20, resources: {cpu: 64, memory: 256Gi}, gpu: {model: L4, count: 4}})";

std::string gpuPods(int replicas) {
  return workload("Deployment", "web", replicas, "cpu: 2, memory: 8Gi, nvidia.com/gpu: 1",
                  {kToleratesKwok});
}

autoscaler::Estimate predict(const std::string& groups, const std::string& yaml,
                             const Flags& flags) {
  Warnings warnings;
  return autoscaler::estimate(groupsOf(groups), objectsOf(yaml), {settingsOf(flags, warnings)},
                              warnings);
}

class LiveChoice : public Live {
 protected:
  void SetUp() override {
    if (!StockAutoscaler::isThere()) GTEST_SKIP() << StockAutoscaler::kAbsent;
    Live::SetUp();
  }

  /// Returns the predicted nodes as JSON, having checked that the real autoscaler buys just those.
  std::string agreedPurchase(const std::string& groups, const std::string& yaml, Flags flags) {
    const autoscaler::Estimate predicted = predict(groups, yaml, flags);
    const Certificate certificate;
    const Daemon daemon(
        certificate.withExpander({"--kubeconfig", plane().kubeconfig(), "-g",
                                  files().write("groups.yaml", groupFile(groups))}));
    // It must see all the pods in its first loop.
    plane().create(yaml);
    EXPECT_TRUE(eventually([&] {
      return std::ranges::count_if(plane().list<kube::Pod>(kube::Kind::kPod),
                                   &kube::Pod::isUnschedulable) == predicted.pods;
    }));
    flags.push_back("--grpc-expander-url=" + expanderAddressOf(daemon));
    flags.push_back("--grpc-expander-cert=" + certificate.path());
    const StockAutoscaler autoscaler(plane(), daemon.address(), flags);
    EXPECT_TRUE(
        eventually([&] { return plane().countRunningPods() >= predicted.bill.placedPods; }));
    const Value result = toValue(predicted);
    const provider::NodeGroups file = groupsOf(groups);
    for (const provider::NodeGroup& group : file.groups) {
      const std::string nodes = at(result, "nodes/" + group.name);
      EXPECT_EQ(everRequested(plane(), group.name), nodes == "absent" ? "0" : nodes) << group.name;
    }
    return at(result, "nodes");
  }
};

TEST_F(LiveChoice, TheAutoscalerFollowsOurExpanderAgainstLeastWaste) {
  EXPECT_EQ(at(toValue(predict(kGpuGroups, gpuPods(4), {})), "nodes"), R"({"snug":2})");
  EXPECT_EQ(agreedPurchase(kGpuGroups, gpuPods(4), {"--expander=grpc,least-waste"}),
            R"({"cheap":2})");
}

TEST_F(LiveChoice, PrioritiesWithinAGpuLimit) {
  EXPECT_EQ(
      agreedPurchase(kGpuGroups, priorityMap("{30: [oom], 20: [^ch], 10: ['.*']}") + gpuPods(8),
                     {"--expander=priority", "--gpu-total=L4:0:7"}),
      R"({"cheap":2,"roomy":1})");
}

TEST_F(LiveChoice, ThePriceExpanderPaysMoreForANodeOfItsPreferredSize) {
  EXPECT_EQ(agreedPurchase(R"(
- {name: small, maxSize: 9, pricePerHour: 1, resources: {cpu: 2, memory: 8Gi}}
- {name: large, maxSize: 9, pricePerHour: 1, resources: {cpu: 16, memory: 64Gi}}
- {name: unpriced, maxSize: 9, resources: {cpu: 1, memory: 4Gi}})",
                           workload("Deployment", "web", 6, "cpu: 1", {kToleratesKwok}),
                           {"--expander=price"}),
            R"({"small":3})");
}

TEST_F(LiveChoice, BalancingWithinALimitOnCores) {
  EXPECT_EQ(
      agreedPurchase("- {name: z, zones: [a, b, c], maxSize: 4, resources: {cpu: 2, memory: 8Gi}}",
                     workload("Deployment", "web", 9, "cpu: 2", {kToleratesKwok}),
                     {"--balance-similar-node-groups", "--cores-total=0:13"}),
      R"({"z-a":2,"z-b":2,"z-c":2})");
}

TEST_F(LiveChoice, ZeroOrMaxBeyondALimitThatMissesMigCards) {
  EXPECT_EQ(agreedPurchase(R"(
- name: mig
  maxSize: 3
  resources: {cpu: 2, memory: 8Gi}
  gpu: {model: A100-40GB, count: 1, mig: {strategy: mixed, profiles: {1g.5gb: 7}}}
  autoscaling: {zeroOrMaxNodeScaling: true})",
                           pod("p", "nvidia.com/mig-1g.5gb: 1", {kToleratesKwok}),
                           {"--gpu-total=A100-40GB:0:1"}),
            R"({"mig":3})");
}

TEST_F(LiveChoice, AZeroOrMaxGroupOfTwoOutlastsOneOfOne) {
  // Group two's timer runs out first, so it would be gone by the time that group one is.
  const Daemon daemon(
      {"--kubeconfig", plane().kubeconfig(), "-g", files().write("groups.yaml", groupFile(R"(
- {name: one, maxSize: 1, initialSize: 1, resources: {cpu: 2, memory: 8Gi},
   autoscaling: {zeroOrMaxNodeScaling: true, scaleDownUnneededTime: 10s}}
- {name: two, maxSize: 2, initialSize: 2, resources: {cpu: 2, memory: 8Gi},
   autoscaling: {zeroOrMaxNodeScaling: true, scaleDownUnneededTime: 1s}})"))});
  const auto nodes = [&] {
    std::set<std::string> names;
    for (const auto& one : plane().list<kube::Node>(kube::Kind::kNode))
      names.insert(one->meta.name);
    return names;
  };
  ASSERT_TRUE(eventually([&] { return nodes().size() == 3; }));
  const StockAutoscaler autoscaler(plane(), daemon.address(), {});
  ASSERT_TRUE(eventually([&] { return !nodes().contains("one-0"); }));
  EXPECT_THAT(nodes(), ElementsAre("two-0", "two-1"));
}

using LiveOwnChoice = Live;

TEST_F(LiveOwnChoice, TheLoopReadsThePrioritiesFromTheCluster) {
  plane().create(priorityMap("{1: [roomy]}") + priorityMap("{1: [cheap]}", "default"));
  const Daemon daemon(withOwnLoop({"--kubeconfig", plane().kubeconfig(), "--policy", "stock", "-g",
                                   files().write("groups.yaml", groupFile(kGpuGroups))},
                                  {"--expander=priority"}));
  plane().create(gpuPods(1));
  ASSERT_TRUE(eventually([&] { return plane().countRunningPods() == 1; }));
  EXPECT_EQ(everRequested(plane(), "roomy"), "1");
}

}  // namespace
}  // namespace gpuscale::test
