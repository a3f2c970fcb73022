#include "test/scheduler/stage.h"

namespace gpuscale::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string kubeProfile(const std::string& fields) {
  return "kind: KubeSchedulerConfiguration\nprofiles:\n- " + fields + '\n';
}

std::string plugin(const std::string& name, const std::string& arguments) {
  return volcanoConfig("{name: " + name + ", arguments: {" + arguments + "}}");
}

std::vector<std::int64_t> weightsOf(const std::string& config) {
  Warnings warnings;
  std::vector<std::int64_t> weights;
  for (const auto& scorer : profileOf(config, warnings).scorers) weights.push_back(scorer.weight);
  EXPECT_THAT(warnings.all(), IsEmpty());
  return weights;
}

TEST(SchedulerConfig, TheScorePointOverridesMultiPointAndBothTheDefaults) {
  EXPECT_THAT(weightsOf(kubeProfile("schedulerName: any")), ElementsAre(1, 1, 3, 2));
  EXPECT_THAT(
      weightsOf(kubeProfile(
          "plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 7}], disabled: "
          "[{name: NodeAffinity}]}, multiPoint: {enabled: [{name: NodeResourcesFit, weight: "
          "5}, {name: FGDScore, weight: 9}]}}")),
      ElementsAre(7, 1, 3, 9));
}

TEST(SchedulerConfig, OfSeveralProfilesTheNamedOneIsRead) {
  Warnings warnings;
  EXPECT_EQ(profileOf(kubeProfile("{schedulerName: other, percentageOfNodesToScore: 10}\n"
                                  "- {percentageOfNodesToScore: 100}"),
                      warnings)
                .percentageOfNodesToScore,
            100);
}

TEST(SchedulerConfig, VolcanosComesInAConfigMapToo) {
  Warnings warnings;
  const scheduler::Profile profile = profileOf(
      "kind: ConfigMap\ndata:\n  volcano-scheduler.conf: |\n"
      "    actions: enqueue, allocate, preempt\n    tiers:\n    - plugins:\n"
      "      - {name: priority}\n      - {name: gang, enablePreemptable: false}\n"
      "      - {name: overcommit, arguments: {overcommit-factor: 2}}\n"
      "      - {name: predicates, arguments: {predicate.GPUNumberEnable: true}}\n",
      warnings);
  EXPECT_TRUE(profile.preemption.isOn);
  EXPECT_FALSE(profile.preemption.sparesQuorums);
  EXPECT_TRUE(profile.cards.needsIdleCards);
  EXPECT_EQ(profile.enqueue.overcommitFactor, 2);
  EXPECT_THAT(warnings.all(), IsEmpty());
}

TEST(SchedulerConfig, WhatIsNotModelledIsNamed) {
  const Cases cases = {
      {volcanoConfig("{name: capacity}"),
       R"(conf:4: tiers[1].plugins[0].name: the plugin "capacity" is not modelled; queues have no)"},
      {volcanoConfig("{name: proportion}"), R"(the quotas of the plugin "proportion")"},
      {volcanoConfig("{name: binpak}"), R"(did you mean "binpack"?)"},
      {volcanoConfig("", "allocate, reclaim"), R"(the action "reclaim" is not modelled)"},
      {"{actions: allocate, tiers: [{plugins: [{name: priority}]}]}", "the plugin predicates"},
      {plugin("binpack", "binpack.resources.nvidia.com/gpu: 2"), "its resource is not listed"},
      {plugin("nodeorder", "imagelocality.weight: 2"), "imagelocality.weight is not modelled"},
      {plugin("deviceshare", "deviceshare.AscendHAMiVNPUEnable: true"), "AscendHAMiVNPUEnable"},
      {plugin("resource-strategy-fit", "resources: {'*.com/gpu': {}}"), R"(drops "*.com/gpu")"},
      {plugin("resource-strategy-fit", "resources: {cpu: {type: Most}}"), "as LeastAllocated"},
      {plugin("resource-strategy-fit", "resources: {cpu: {weight: 0}}"), "a weight of 0 as 1"},
      {plugin("resource-strategy-fit", "sra: {enable: true}"), "sra has no weight"},
      {kubeProfile("plugins: {permit: {enabled: [{name: Coscheduling}]}}"), R"("Coscheduling")"},
      {kubeProfile("plugins: {score: {enabled: [{name: PodTopologySpread}]}}"), "the score of"},
      {kubeProfile("plugins: {filter: {disabled: [{name: NodePorts}]}}"), "still applies"},
      {kubeProfile("pluginConfig: [{name: InterPodAffinity}]"), "the arguments of the plugin"},
      {kubeProfile("pluginConfig: [{name: NodeResourcesFitPlus}]"), "is not enabled"},
      {kubeConfig("NodeResourcesFit", "ignoredResources: [x.com/y]"), "ignoredResources"},
      {"{kind: KubeSchedulerConfiguration, extenders: [{weight: 1}]}", "extenders are not"}};
  for (const auto& [config, message] : cases) {
    Warnings warnings;
    profileOf(config, warnings);
    EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr(message)));
  }
}

TEST(SchedulerConfig, BadInputIsRefusedWithItsPlace) {
  const Cases cases = {
      {"just text", "conf:1: expected a KubeSchedulerConfiguration, or Volcano's config"},
      {"plugins: []", "expected a KubeSchedulerConfiguration, or Volcano's config"},
      {"kind: Pod", "conf:1: kind: unknown value"},
      {"{kind: ConfigMap, data: {a: b, c: d}}", "data: expected one entry"},
      {volcanoConfig("", "enqueue"), "conf:1: actions: expected actions with allocate"},
      {volcanoConfig("{name: gang}"), "expected each plugin once"},
      {plugin("binpack", "binpack.weight: heavy"),
       "conf:4: tiers[1].plugins[0].arguments.binpack.weight: expected"},
      {plugin("binpack", "binpack.resources: [a, b]"), "expected names in one string"},
      {plugin("deviceshare", "deviceshare.GPUNumberEnable: true, deviceshare.VGPUEnable: true"),
       "VGPUEnable: expected false, as Volcano does not start with GPUNumberEnable on too"},
      {kubeProfile("{schedulerName: a}\n- {schedulerName: b}"), R"(is "default-scheduler")"},
      {kubeProfile("plugins: {scoring: {}}"), "unknown key"},
      {kubeConfig("NodeResourcesFit", "scoringStrategy: {type: Most}"),
       "conf:4: profiles[0].pluginConfig[0].args.scoringStrategy.type: unknown value"},
      {kubeConfig("NodeResourcesFit", "scoringStrategy: {type: RequestedToCapacityRatio}"),
       "shape: missing"},
      {kubeProfile("plugins: {score: {enabled: [{name: NodeResourcesFitPlus}]}}"),
       "pluginConfig[NodeResourcesFitPlus].args.resources: missing"}};
  for (const auto& entry : cases) {
    Warnings warnings;
    EXPECT_THAT(errorOf([&] { profileOf(entry.first, warnings); }), HasSubstr(entry.second));
  }
}

}  // namespace
}  // namespace gpuscale::test
