// The traps in workloads. Each test shows one, and then that its cures end it.

#include "test/advisor/checked.h"
#include "test/support/devices.h"
#include "test/support/volcano.h"

namespace gpuscale::test {
namespace {

std::string web(const std::string& limits, int replicas = 1, const With& with = {}) {
  return workload("Deployment", "web", replicas, limits, with);
}

std::string agent(const std::string& resources, const std::string& spec = "") {
  return "---\n{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {template: "
         "{spec: "
         "{containers: [{name: c, resources: {" +
         resources + "}}], " + spec + "}}}}\n";
}

TEST(CheckWorkloads, NoGroupFits) {
  const std::string gpus = groupWith(kPluginCards);
  expectCure(
      "NoGroupFits", {gpus, web("nvidia.com/gpu: 5")},
      "trap Deployment default/web: g: nvidia.com/gpu: needs 5, a node has 4; cure: ask for less",
      {{gpus, web("nvidia.com/gpu: 4")},
       {gpus, web("nvidia.com/gpu: 5") + node("big", "cpu: 1, pods: 9, nvidia.com/gpu: 8")}});

  const std::string tainted = groupWith("taints: [{key: k, effect: NoSchedule}]");
  expectCure("NoGroupFits", {tainted, web("")}, "cure: tolerate the taint k:NoSchedule of g",
             {{tainted, web("", 1, {"tolerations: [{key: k}]"})}});

  const std::string choosy = web("", 1, {"nodeSelector: {team: ml}"});
  expectCure("NoGroupFits", {gpus, choosy}, "cure: g has the room: give it the labels",
             {{groupWith("labels: {team: ml}"), choosy}});

  const auto claiming = [](const std::string& request) {
    return Checked{groupWith(kDraCards),
                   claimTemplate("t", exactly(request)) + web("", 1, {fromTemplate("t")})};
  };
  expectCure("NoGroupFits", claiming(mig("1g.5gb")), "cure: mend its claims",
             {claiming(kWholeCard)});
}

TEST(CheckWorkloads, NotEnoughNodes) {
  const std::string group = groupWith("");
  expectCure("NotEnoughNodes", {group, web("cpu: 8", 12)},
             "trap Deployment default/web: 3 of 12 such pods stay pending; g: at its maxSize of 9",
             {{group, web("cpu: 8", 9)}});
  EXPECT_THAT((Checked{group, workload("Job", "queue", 12, "cpu: 8")}.about("NotEnoughNodes")),
              HasSubstr("note Job default/queue"));
}

TEST(CheckWorkloads, DaemonSetLeavesNoRoom) {
  const std::string group = groupWith("");
  const std::string small = agent("requests: {memory: 300Mi}");
  expectCure("DaemonSetLeavesNoRoom", {group, small + web("memory: 32Gi")},
             "cure: it would fit g but for the DaemonSets", {{group, small + web("memory: 31Gi")}});
  expectCure("DaemonSetLeavesNoRoom", {group, agent("requests: {cpu: 9}")},
             "trap group g: cpu: a node has 8, and its DaemonSets ask for 9 (default/agent)",
             {{group, agent("requests: {cpu: 9}", "nodeSelector: {size: large}")}});
  expectCure("DaemonSetLeavesNoRoom",
             {groupWith(kPluginCards),
              agent("requests: {nvidia.com/gpu: 4}, limits: {nvidia.com/gpu: 4}")},
             "trap group g: nvidia.com/gpu", {});
}

TEST(CheckWorkloads, DaemonSetUnseen) {
  const std::string group = groupWith("");
  const std::string limited = agent("limits: {cpu: 1}");
  const std::string stated = agent("requests: {cpu: 1}");
  expectCure("DaemonSetUnseen", {group, limited + web("cpu: 1")},
             "note DaemonSet default/agent: it has limits without requests",
             {{group, stated + web("cpu: 1")}});
  EXPECT_THAT((Checked{group, limited + web("cpu: 8")}.about("DaemonSetUnseen")),
              AllOf(HasSubstr("trap"), HasSubstr("buys nodes of g for pods that do not fit them")));

  const std::string dra = groupWith(kDraCards);
  expectCure("DaemonSetUnseen", {dra, stated}, "priming node",
             {{dra, stated, flagged({"--force-ds"})},
              {dra, agent("requests: {cpu: 1}", "tolerations: [{operator: Exists}]")},
              {dra, agent("requests: {cpu: 1}", "priorityClassName: system-node-critical")}});
}

TEST(CheckWorkloads, GpuNodesForCpuPods) {
  const std::string cpus = "- {name: cpu, maxSize: 9, resources: {cpu: 64, memory: 256Gi}}\n";
  const std::string pods = web("cpu: 7, memory: 30Gi");
  expectCure(
      "GpuNodesForCpuPods", {cpus + groupWith(kPluginCards), pods},
      "trap group g: the expander adds 1 GPU node",
      {{cpus + groupWith(kPluginCards + std::string(", taints: [{key: gpu, effect: NoSchedule}]")),
        pods},
       {cpus + groupWith(kPluginCards), web("cpu: 1") + pod("train", kOneGpu)},
       {groupWith(kPluginCards), pods}});
}

TEST(CheckWorkloads, GangHeldForEver) {
  const std::string job = volcanoJob("train", {volcanoTask("worker", 2, "nvidia.com/gpu: 4")});
  expectCure("GangHeldForEver", {groupWith(kPluginCards + std::string(", minSize: 1")), job},
             "trap VolcanoJob default/train: Volcano makes its pods once the cluster has 8 of "
             "nvidia.com/gpu, and at its smallest it has 4",
             {{groupWith(kPluginCards + std::string(", minSize: 2")), job},
              {groupWith(kPluginCards), job + node("a", kGpuNode) + node("b", kGpuNode)}});
}

TEST(CheckWorkloads, GangIncomplete) {
  const auto gangOf = [](const std::string& size) {
    return Checked{groupWith(""), podGroup("gang", "minMember: " + size) +
                                      pod("a", "cpu: 1", {kByVolcano, memberOf("gang")})};
  };
  expectCure("GangIncomplete", gangOf("2"), "trap Pod default/a", {gangOf("1")});
}

TEST(CheckWorkloads, ExpendablePods) {
  const std::string lowly = web("", 1, {"priority: -20"});
  expectCure("ExpendablePods", {groupWith(""), lowly}, "its priority of -20 is below -10",
             {{groupWith(""), lowly, flagged({"--expendable-pods-priority-cutoff=-20"})}});
}

TEST(CheckWorkloads, KwokTaintNotTolerated) {
  expectCure("KwokTaintNotTolerated", {groupWith(""), web("")}, "note Deployment default/web",
             {{groupWith(""), web("", 1, {kToleratesKwok})},
              {groupWith("") + "kwokTaint: false", web("")}});
}

TEST(CheckWorkloads, AnExtendedResourceThatDevicesServe) {
  const std::string dra = groupWith(kDraCards);
  const std::string pods = web(kOneGpu);
  expectCure("FeatureGateOff", {dra, pods, flagged({}, "1.35")},
             "trap Deployment default/web: it needs the gate DRAExtendedResource",
             {{dra, pods}, {dra + groupWith(kPluginCards, "plugin"), pods, flagged({}, "1.35")}});
  expectCure("UtilizationMisread", {dra, pods}, "overlooks such claims",
             {{dra, claimTemplate("t", exactly(kWholeCard)) + web("", 1, {fromTemplate("t")})}});
}

TEST(CheckWorkloads, PodKeepsItsNode) {
  const std::string group = groupWith("");
  const std::string scratch = "volumes: [{name: cache, emptyDir: {}}]";
  expectCure(
      "PodKeepsItsNode", {group, web("", 1, {scratch})}, "its volume cache is on the node's disk",
      {{group,
        web("", 1,
            {scratch, "annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}"})},
       {group, web("", 1, {scratch}), flagged({"--skip-nodes-with-local-storage=false"})},
       {group, workload("Job", "ends", 1, "", {scratch})}});
  expectCure("PodKeepsItsNode", {group, pod("bare", "")}, "note Pod default/bare",
             {{group, web("")}});
}

TEST(CheckWorkloads, BudgetAllowsNoEviction) {
  const auto guarded = [](const std::string& bound) {
    return Checked{groupWith(""), web("", 3) + budget("web", bound)};
  };
  for (const char* bound : {"maxUnavailable: 0", "minAvailable: 3", "minAvailable: 80%"}) {
    expectCure("BudgetAllowsNoEviction", guarded(bound),
               "trap PodDisruptionBudget default/web: it spares none of its 3 pods",
               {guarded("maxUnavailable: 1"), guarded("minAvailable: 2")});
  }
}

}  // namespace
}  // namespace gpuscale::test
