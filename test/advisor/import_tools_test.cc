// The files of the kwok provider, of fake-gpu-operator and of traces as node groups.

#include <array>

#include <fmt/format.h>

#include "base/document/writer.h"
#include "test/advisor/imported.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

std::string configMap(const std::string& name, const std::string& key, const std::string& text) {
  return fmt::format(
      "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {}}}\ndata:\n  {}: {}\n", name, key,
      toCompactJson(text));
}

std::string kwokTemplate(const std::string& name, const std::string& size,
                         const std::string& annotations = "") {
  return node(name, kGpuNode,
              {"taints: [{key: kwok-provider, value: 'true', effect: NoSchedule}]",
               fmt::format("labels: {{size: '{}'}}, annotations: {{{}}}", size, annotations)});
}

constexpr const char* kKwokConfig =
    "readNodesFrom: configmap\nnodegroups: {fromNodeLabelKey: size}\n";

TEST(ImportKwok, MakesTheGroupsThatTheProviderWould) {
  const std::string templates =
      kwokTemplate("a", "m5.large") + kwokTemplate("b", "m5.large") + kwokTemplate("keyless", "") +
      kwokTemplate("c", "big",
                   "cluster-autoscaler.kwok.nodegroup/name: Named, "
                   "cluster-autoscaler.kwok.nodegroup/min-count: '1', "
                   "cluster-autoscaler.kwok.nodegroup/max-count: '5', "
                   "cluster-autoscaler.kwok.nodegroup/desired-count: '3'");
  const Imported imported(
      {configMap("c", "config", kKwokConfig) + configMap("t", "templates", templates)});
  ASSERT_THAT(imported.names(), ElementsAre("m5.large", "named"));
  EXPECT_EQ(imported.file.groups[0].maxSize, 200);
  const provider::NodeGroup& named = imported.file.groups[1];
  EXPECT_THAT((std::array{named.minSize, named.initialSize, named.maxSize}), ElementsAre(1, 3, 5));
  EXPECT_EQ(at(imported.tree, "nodeGroups/1/match"), R"({"size":"big"})");
  EXPECT_THAT(named.hardware.taints, IsEmpty());
  EXPECT_TRUE(imported.file.kwokTaint);
  for (const char* told : {"only the first, a,", "no label size: keyless",
                           "\"Named\" can't name nodes", "in place of kwok-provider"}) {
    EXPECT_THAT(imported.warnings, Contains(HasSubstr(told)));
  }
  EXPECT_EQ(Imported({templates, kKwokConfig}).text, imported.text);
}

TEST(ImportKwok, TakesTheTaintTheGpuLabelAndAnAnnotationAsKey) {
  const Imported imported(
      {"readNodesFrom: cluster\nnodegroups: {fromNodeAnnotationKey: set}\nnodes: {skipTaint: "
       "true, gpuConfig: {gpuLabelKey: example.com/card, availableGPUTypes: {t4: {}}}}\n",
       kwokTemplate("a", "x", "set: one")});
  EXPECT_THAT(imported.names(), ElementsAre("one"));
  EXPECT_FALSE(imported.file.kwokTaint);
  EXPECT_EQ(imported.file.gpuLabel, "example.com/card");
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("GPU types are left out")));
}

TEST(ImportKwok, ReadsTemplatesWithNoConfig) {
  const Imported imported(
      {kwokTemplate("a", "x", "cluster-autoscaler.kwok.nodegroup/max-count: '7'")});
  EXPECT_EQ(imported.file.named("a").maxSize, 7);
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("config is not in the files")));
}

TEST(ImportKwok, NamesWhatItLacks) {
  EXPECT_THAT(importError({std::string(kKwokConfig) + "configmap: {name: mine}"}),
              HasSubstr("input-0:1: readNodesFrom: the node templates are not in the files; add "
                        "`kubectl get configmap mine"));
  EXPECT_THAT(importError({"readNodesFrom: cluster"}), HasSubstr("kubectl get nodes"));
  EXPECT_THAT(importError({"readNodesFrom: cluster", kwokTemplate("a", "x")}),
              HasSubstr("expected one of fromNodeLabelKey"));
  EXPECT_THAT(importError({kKwokConfig, kwokTemplate("a", "")}), HasSubstr("would make no group"));
  EXPECT_THAT(importError({kKwokConfig, kKwokConfig}), HasSubstr("expected one config"));
  EXPECT_THAT(
      importError({kKwokConfig,
                   kwokTemplate("a", "x", "cluster-autoscaler.kwok.nodegroup/min-count: '201'")}),
      AllOf(HasSubstr("input-1:2"), HasSubstr("min-count: expected")));
}

TEST(ImportKwok, SaysHowToRenderAHelmTemplate) {
  EXPECT_THAT(
      importError({"# {{ not here }}\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.name }}\n"}),
      AllOf(HasSubstr("input-0:4: "), HasSubstr("`helm template`")));
}

constexpr const char* kPools =
    "{nodePoolLabelKey: shape, migStrategy: none, nodePools: {t4: {gpuProduct: Tesla-T4, gpuCount: "
    "4, "
    "otherDevices: [{name: rdma/hca, count: 2}]}}}";

TEST(ImportOperator, ReadsATopologyBareInValuesOrInItsConfigMap) {
  const Imported imported({kPools});
  EXPECT_EQ(at(imported.tree, "nodeGroups/0/gpu"), R"({"model":"T4","count":"4"})");
  EXPECT_EQ(at(imported.tree, "nodeGroups/0/match"), R"({"shape":"t4"})");
  EXPECT_EQ(imported.node("t4").meta.labels.get("shape"), "t4");
  EXPECT_EQ(imported.amount("t4", "rdma/hca"), "2");
  EXPECT_EQ(imported.amount("t4", "cpu"), "32");
  for (const char* told : {"t4: cpu is a guess", "t4: memory is a guess", "t4: maxSize is a guess"})
    EXPECT_THAT(imported.warnings, Contains(HasSubstr(told)));
  EXPECT_EQ(Imported({fmt::format("topology: {}", kPools)}).text, imported.text);
  EXPECT_EQ(Imported({configMap("topology", "topology.yml", kPools)}).text, imported.text);
}

TEST(ImportOperator, PrefersProfilesAndFollowsThePlugins) {
  const std::string values = fmt::format(
      "topology: {}\ncluster: {{migStrategy: none, nodePools: {{big: {{gpu: {{profile: "
      "mine}}}}}}}}\n"
      "draPlugin: {{enabled: true}}\n",
      kPools);
  const std::string profile =
      "{device_count: 2, device_defaults: {name: Foo X1, memory: {total_bytes: 1073741824}}}";
  const Imported dra({values +
                      "devicePlugin: {enabled: false}\nkwokGpuDevicePlugin: {enabled: false}\n"
                      "customProfiles: {mine: " +
                      profile + "}"});
  EXPECT_THAT(dra.names(), ElementsAre("big"));
  EXPECT_EQ(at(dra.tree, "nodeGroups/0/gpu"),
            R"({"product":"Foo X1","memory":"1Gi","count":"2","expose":"dra"})");

  const Imported both({values, configMap("gpu-profile-mine", "profile.yaml", profile)});
  EXPECT_EQ(both.amount("big", "nvidia.com/gpu"), "2");
  EXPECT_THAT(both.warnings, Contains(HasSubstr("both a device plugin and a DRA plugin")));
  EXPECT_THAT(importError({values}), HasSubstr("gpu-profile-mine"));
}

TEST(ImportOperator, ThePluginsOfValuesHoldForTheirOwnPoolsInAnyOrder) {
  const std::string values =
      "topology: {nodePools: {big: {gpuCount: 8}}}\ndraPlugin: {enabled: true}\n"
      "devicePlugin: {enabled: false}\nkwokGpuDevicePlugin: {enabled: false}\n";
  for (const Imported& imported : {Imported({values, kPools}), Imported({kPools, values})}) {
    EXPECT_EQ(imported.amount("t4", "nvidia.com/gpu"), "4");
    EXPECT_THAT(imported.file.named("t4").pools, IsEmpty());
    EXPECT_EQ(imported.file.named("big").pools.size(), 1U);
  }
}

TEST(ImportOperator, AddsAGroupForANodeThatIsLikeNoPool) {
  const Imported imported(
      {"config: {node-autofill: {gpu-product: Tesla-K80, gpu-count: 16, gpu-memory: 11441}}",
       configMap("topology-same", "topology.yml", "gpuProduct: Tesla-K80"),
       configMap("odd-topology", "topology.yml", "gpu-count: 1")});
  EXPECT_THAT(imported.names(), ElementsAre("default", "odd"));
  EXPECT_EQ(imported.amount("default", "nvidia.com/gpu"), "16");
  EXPECT_EQ(imported.amount("odd", "nvidia.com/gpu"), "1");
}

TEST(ImportTrace, MakesAGroupOfEachSize) {
  const Imported imported(
      {"Nodes\nsn;CPU milli;memory_mib;gpu;model\na;4000;8192;0;\nb;8000;8192;2;t4\n"
       "c;8000;8192;2;T4\nd;9500;8192;2;T4\ne;8000;8192;1;V100M32\nf;8000;8192;8;G9\n"});
  EXPECT_THAT(imported.names(),
              ElementsAre("cpu", "g9-x8", "t4-x2-8c-8g", "t4-x2-10c-8g", "v100m32-x1"));
  EXPECT_EQ(imported.file.named("t4-x2-8c-8g").maxSize, 2);
  EXPECT_EQ(imported.amount("t4-x2-10c-8g", "cpu"), "9500m");
  EXPECT_EQ(at(imported.tree, "nodeGroups/2/gpu"), R"({"model":"T4","count":"2"})");
  EXPECT_EQ(at(imported.tree, "nodeGroups/4/gpu"),
            R"({"product":"V100M32","memory":"32Gi","count":"1"})");
  EXPECT_THAT(imported.warnings, Contains(testing::StartsWith("g9-x8: gpu.memory is a guess")));
}

TEST(ImportTrace, NamesAColumnThatItDoesNotRead) {
  const Imported imported({"sn,cpu_milli,memory_mib,gpu,Count\na,4000,8192,0,12\n"});
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("input-0:1: Count: this column is not read")));
}

TEST(ImportTrace, NamesAListWithNoRows) {
  const Imported imported({"sn,cpu_milli,memory_mib,gpu\n", kPools});
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("input-0: lists no nodes")));
}

TEST(ImportTrace, RefusesBadRowsAndAListOfTasks) {
  const std::string header = "sn,cpu_milli,memory_mib,gpu,model\n";
  EXPECT_THAT(importError({header + "a,1,1,x,T4\n"}),
              HasSubstr("input-0:2: gpu: expected a whole number"));
  EXPECT_THAT(importError({header + "a,0,1,0,\n"}),
              HasSubstr("input-0:2: cpu_milli: expected an amount above zero"));
  EXPECT_THAT(importError({header + "a,1,1,1,T4|P100\n"}), HasSubstr("input-0:2: model: expected"));
  EXPECT_THAT(importError({header + "a,1,1,,T4\n"}), HasSubstr("input-0:2: gpu: expected"));
  EXPECT_THAT(importError({header + "a,1,1,1,T4\nTotals,1,1,1,\n"}), HasSubstr("row of totals"));
  EXPECT_THAT(importError({"name,cpu_milli,memory_mib,num_gpu\n"}),
              HasSubstr("found none with gpu"));
  EXPECT_THAT(importError({"sn,cpu_milli,memory_mib,gpu,GPU\na,1,1,1,2\n"}),
              HasSubstr("input-0:1: GPU: this column is there twice"));
}

}  // namespace
}  // namespace gpuscale::test
