#include "test/support/devices.h"

#include <fmt/format.h>

#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using Devices = Play;

constexpr const char* kWhole =
    "{name: g, maxSize: 9, resources: {cpu: 8, memory: 32Gi}, gpu: {model: L4, count: 4, expose: "
    "dra}, "
    "boot: {delay: 90s, gpuDelay: 2m}}";

std::string job(int pods, const std::string& request) {
  return claimTemplate("t", exactly(request)) + workload("Job", "j", pods, "", {fromTemplate("t")});
}

TEST_F(Devices, AnEmptyGroupGrowsForClaimsOnceThoughItsSlicesAreSlow) {
  for (const std::string version : {"1.34", "1.36"}) {
    const Value result = play(kWhole, apply(job(9, kWholeCard), "runFor: 1h"),
                              "autoscaler: {version: '" + version + "'}");
    EXPECT_EQ(at(result, "groups/g/peak") + ' ' + at(result, "groups/g/final"), "3 0");
    EXPECT_EQ(at(result, "waitSeconds/max"), "220");  // Claims get no wait of 30 s.
    EXPECT_EQ(at(result, "gpuHours/allocated"), "9");
  }
  EXPECT_THAT(warnings.all(), IsEmpty());
}

TEST_F(Devices, AnExtendedResourceIsServedAndCountedOnce) {
  const Value result =
      play(kWhole, apply(workload("Job", "j", 3, "nvidia.com/gpu: 2"), "runFor: 1h"));
  EXPECT_EQ(at(result, "groups/g/peak"), "2");
  EXPECT_EQ(at(result, "gpuHours/allocated"), "6");
}

TEST_F(Devices, SevenInstancesRunOnACardAndTheEighthWaits) {
  const std::string group =
      "{name: g, maxSize: 1, resources: {cpu: 8, memory: 32Gi}, gpu: {model: A100-40GB, count: 1, ";
  const std::vector<std::pair<std::string, std::string>> ways = {
      {"mig: {strategy: mixed, profiles: {1g.5gb: 7}}}}",
       workload("Job", "j", 8, "nvidia.com/mig-1g.5gb: 1")},
      {"expose: dra, mig: {profiles: {1g.5gb: 7}}}}", job(8, mig("1g.5gb"))},
      {"expose: dra, mig: {strategy: dynamic}}}", job(8, mig("1g.5gb"))}};
  for (const auto& [gpu, yaml] : ways) {
    const Value result = play(group + gpu, apply(yaml), "duration: 1h");
    EXPECT_EQ(at(result, "pods/scheduled") + ' ' + at(result, "pods/unscheduled"), "7 1") << gpu;
    EXPECT_EQ(at(result, "gpuHours/allocated"), at(result, "gpuHours/provisioned")) << gpu;
  }
}

TEST_F(Devices, BestMergesNodesWithOneSmallInstanceOnEachCardAndStockKeepsThem) {
  const std::string group =
      "{name: g, maxSize: 4, initialSize: 4, resources: {cpu: 64, memory: 256Gi}, gpu: {model: "
      "A100-40GB, "
      "count: 8, expose: dra, mig: {strategy: dynamic}}}";
  std::string yaml;
  for (const char card : std::string("12345678")) {
    const std::string name = std::string("card") + card;
    yaml += claimTemplate(name,
                          exactly("deviceClassName: mig.nvidia.com, selectors: [{cel: {expression: "
                                  "\"device.attributes['gpu.nvidia.com'].profile == '1g.5gb' && "
                                  "device.attributes['resource.kubernetes.io'].pciBusID == '0000:" +
                                  std::string(1, card) + "0:00.0'\"}}]"));
    for (const std::string node : {"0", "1", "2", "3"}) {
      yaml +=
          workload("Deployment", fmt::format("{}-{}", name, node), 1, "",
                   {fromTemplate(name) +
                    ", affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
                    "[{weight: 1, "
                    "preference: {matchFields: [{key: metadata.name, operator: In, values: [g-" +
                    node + "]}]}}]}}"});
    }
  }
  const Value stock = play(group, apply(yaml, "at: 1s"), "autoscaler: {policy: stock}");
  EXPECT_EQ(at(stock, "groups/g/final"), "4");
  EXPECT_THAT(at(stock, "keptNodes"), HasSubstr("gpu.nvidia.com/g-0 is at 1, above the threshold"));
  const Value best = play(group, apply(yaml, "at: 1s"), "autoscaler: {policy: best}");
  EXPECT_EQ(at(best, "groups/g/final"), "1");
  EXPECT_EQ(at(best, "pods/unscheduled"), "0");
}

TEST_F(Devices, ASharedClaimIsHeldUntilItsLastPodEnds) {
  const std::string shared = claim("c", exactly(kWholeCard));
  const Value result = play(
      kWhole,
      apply(shared + workload("Job", "a", 6, "cpu: 1", {sharing("c")}), "runFor: 1h") +
          apply(shared + workload("Job", "b", 2, "cpu: 1", {sharing("c")}), "at: 1s, runFor: 2h"));
  EXPECT_EQ(at(result, "groups/g/peak") + ' ' + at(result, "groups/g/final"), "1 0");
  EXPECT_EQ(at(result, "gpuHours/allocated"), "2");
}

TEST_F(Devices, APodWaitsForItsTemplate) {
  const std::string pods = apply(workload("Job", "j", 1, "", {fromTemplate("t")}), "runFor: 1m");
  EXPECT_THAT(at(play(kWhole, pods), "pending"),
              HasSubstr("there is no ResourceClaimTemplate default/t"));
  EXPECT_EQ(at(play(kWhole, pods + apply(claimTemplate("t", exactly(kWholeCard)), "at: 1h")),
               "pods/scheduled"),
            "1");
}

TEST_F(Devices, ADaemonSetsPodGetsItsDeviceBeforeOthers) {
  const std::string monitor = claimTemplate("m", exactly(kWholeCard)) +
                              workload("DaemonSet", "m", 0, "",
                                       {fromTemplate("m") + ", tolerations: [{operator: Exists}]"});
  const Value result = play(kWhole, apply(monitor + job(7, kWholeCard), "runFor: 1h"));
  EXPECT_EQ(at(result, "groups/g/peak") + ' ' + at(result, "groups/g/final"), "3 0");
}

}  // namespace
}  // namespace gpuscale::test
