// Dumps of nodes and slices as node groups.

#include <fmt/format.h>

#include "base/document/writer.h"
#include "test/advisor/imported.h"
#include "test/support/devices.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

constexpr const char* kCpuNode = "cpu: 8, memory: 32Gi";

std::string labelled(const std::string& name, const std::string& labels,
                     const std::string& resources = kGpuNode, const std::string& spec = "") {
  return node(name, resources, {spec, fmt::format("labels: {{{}}}", labels)});
}

/// For each node of `dump`, the imported group that claims it, or "".
std::vector<std::string> claimantsIn(const std::string& dump) {
  const Imported imported({dump});
  std::vector<std::string> names;
  for (const auto& object : objectsOf(dump)) {
    const provider::NodeGroup* group = imported.file.claimantOf(*kube::as<kube::Node>(object));
    names.push_back(group == nullptr ? "" : group->name);
  }
  return names;
}

TEST(ImportDump, MakesOneGroupOfAPoolAndNamesWhatDiffersInIt) {
  const auto member = [](const char* name, const char* image, const char* memory) {
    return labelled(
        name,
        fmt::format("eks.amazonaws.com/nodegroup: train, team: ml, kubernetes.io/hostname: {}, "
                    "eks.amazonaws.com/nodegroup-image: {}",
                    name, image),
        fmt::format("cpu: 8, memory: {}, nvidia.com/gpu: 1", memory));
  };
  const Imported imported({member("a", "ami-1", "32000Mi") + member("b", "ami-2", "31990Mi")});
  EXPECT_EQ(
      at(imported.tree, "nodeGroups"),
      R"([{"name":"train","maxSize":"10","resources":{"cpu":"8","memory":"31990Mi","nvidia.com/gpu":"1"},)"
      R"("labels":{"eks.amazonaws.com/nodegroup":"train","team":"ml"},)"
      R"("match":{"eks.amazonaws.com/nodegroup":"train"}}])");
  for (const char* told : {"left out: eks.amazonaws.com/nodegroup-image", "those of b are used",
                           "train: maxSize is a guess", "no prices", "no ephemeral-storage"}) {
    EXPECT_THAT(imported.warnings, Contains(HasSubstr(told)));
  }
}

TEST(ImportDump, StripsLiveStateAndKeepsReservations) {
  const Imported imported({R"(
apiVersion: v1
kind: Node
metadata:
  name: n
  labels: {pool: p, nvidia.com/gfd.timestamp: "17", topology.hostpath.csi/node: n}
  annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"}
spec:
  unschedulable: true
  taints:
  - {key: dedicated, value: ml, effect: NoExecute, timeAdded: "2026-01-01T00:00:00Z"}
  - {key: ToBeDeletedByClusterAutoscaler, value: "17", effect: NoSchedule}
  - {key: node.cilium.io/agent-not-ready, effect: NoSchedule}
status:
  capacity: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 4}
  allocatable: {cpu: 7500m, memory: 30Gi, nvidia.com/gpu: 3}
)"});
  EXPECT_EQ(at(imported.tree, "nodeGroups/0/labels"), R"({"pool":"p"})");
  EXPECT_THAT(imported.node("p").taints, ElementsAre(kube::Taint{"dedicated", "ml", "NoExecute"}));
  EXPECT_EQ(at(imported.tree, "nodeGroups/0/reserved"), R"({"cpu":"500m","memory":"2Gi"})");
  EXPECT_EQ(imported.amount("p", "nvidia.com/gpu"), "4");
  for (const char* told : {"gfd.timestamp", "csi/node", "ToBeDeleted", "agent-not-ready",
                           "scale-down-disabled", "less nvidia.com/gpu allocatable"}) {
    EXPECT_THAT(imported.warnings, Contains(HasSubstr(told)));
  }
}

TEST(ImportDump, SpreadsAGroupOverItsZonesWithTheirOwnLabels) {
  const auto in = [](const char* name, const char* zone) {
    return labelled(name, fmt::format("agentpool: gpu, topology.kubernetes.io/zone: {0}, "
                                      "topology.disk.csi.azure.com/zone: {0}",
                                      zone));
  };
  const std::string dump = in("a", "eastus-1") + in("b", "eastus-2") + in("c", "eastus-1");
  EXPECT_THAT(claimantsIn(dump), ElementsAre("gpu-eastus-1", "gpu-eastus-2", "gpu-eastus-1"));
  const Imported imported({dump});
  EXPECT_EQ(at(imported.tree, "nodeGroups/1"), "absent");
  EXPECT_EQ(imported.node("gpu-eastus-2").meta.labels.get("topology.disk.csi.azure.com/zone"),
            "eastus-2");
  EXPECT_THAT(imported.warnings, Not(Contains(HasSubstr("differ"))));

  const Imported plain({labelled("a", "topology.kubernetes.io/zone: x") +
                        labelled("b", "topology.kubernetes.io/zone: z")});
  EXPECT_EQ(at(plain.tree, "nodeGroups/0/zones"), R"(["x","z"])");
}

TEST(ImportDump, SplitsAPoolOfSeveralMachines) {
  const auto of = [](const char* name, const char* type, const char* resources) {
    return labelled(
        name,
        fmt::format("karpenter.sh/nodepool: Any_Thing, node.kubernetes.io/instance-type: {}", type),
        resources);
  };
  EXPECT_THAT(claimantsIn(of("a", "g5.2xlarge", kGpuNode) + of("b", "m5.2xlarge", kCpuNode)),
              ElementsAre("any-thing-g5-2xlarge", "any-thing-m5-2xlarge"));
}

TEST(ImportDump, GoesByPeoplesLabelsWhereThereIsNoPool) {
  // The plain node's labels are on all, so its group must come last.
  const std::string dump = labelled("a", "site: x") + labelled("b", "site: x, team: red") +
                           labelled("c", "site: x, team: red") +
                           labelled("d", "site: x, team: blue");
  EXPECT_THAT(claimantsIn(dump), ElementsAre("gpu-x4-3", "gpu-x4-2", "gpu-x4-2", "gpu-x4"));

  const Imported serial({labelled("a", "site: x, asset: k1") + labelled("b", "site: x, asset: k2") +
                         labelled("c", "site: x, asset: k3")});
  EXPECT_THAT(serial.names(), SizeIs(1));
  EXPECT_THAT(serial.warnings, Contains(HasSubstr("left out: asset")));
}

TEST(ImportDump, LetsResourcesTellNodesApartWhoseLabelsDoNot) {
  EXPECT_THAT(claimantsIn(labelled("a", "site: x", kCpuNode) +
                          labelled("b", "site: x", "cpu: 64, memory: 256Gi")),
              ElementsAre("cpu-8c-32g", "cpu-64c-256g"));
}

TEST(ImportDump, GivesNoMatchThatWouldClaimAnotherGroupsNodes) {
  const std::string dump =
      labelled("a", "site: x") +
      labelled("b", "site: x", kGpuNode, "taints: [{key: k, effect: NoSchedule}]");
  EXPECT_THAT(claimantsIn(dump), ElementsAre("", ""));
  EXPECT_THAT(Imported({dump}).warnings, Contains(HasSubstr("there is no match")));
}

TEST(ImportDump, CountsANodeWhoseGpusHaveNotComeUpWithItsPool) {
  const Imported imported(
      {labelled("booting", "pool: gpu", "cpu: 8, memory: 32Gi, nvidia.com/gpu: 0") +
       labelled("up", "pool: gpu")});
  EXPECT_THAT(imported.names(), ElementsAre("gpu"));
  EXPECT_EQ(imported.amount("gpu", "nvidia.com/gpu"), "4");
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("for now: booting")));

  const Imported mixed({labelled("plain", "pool: any", kCpuNode) + labelled("up", "pool: any")});
  EXPECT_THAT(mixed.names(), SizeIs(2));
}

TEST(ImportDump, TakesTheCloudsGpuLabelOnlyWhereItIsSafe) {
  const std::string label = "cloud.google.com/gke-accelerator";
  const std::string gpus = labelled("a", label + ": nvidia-l4");
  EXPECT_EQ(Imported({gpus, node("b", kCpuNode)}).file.gpuLabel, label);
  EXPECT_EQ(Imported({gpus, labelled("b", label + ": nvidia-t4", kCpuNode)}).file.gpuLabel,
            "gpuscale/accelerator");
}

TEST(ImportDump, GivesTheSameBytesWhateverTheOrderOrTheEncoding) {
  const std::string a = labelled("a", "pool: p, rack: r1");
  const std::string b = labelled("b", "pool: p, rack: r2");
  const std::string c = labelled("c", "pool: q", kCpuNode);
  const std::string text = Imported({a + b + c}).text;
  EXPECT_EQ(Imported({c, b + a, b}).text, text);

  Value items = Value::list();
  readDocuments(a + b + c, {}, [&](Document document) {
    document.root.erase("kind");
    items.push(document.root);
  });
  EXPECT_EQ(Imported({toJson(Value::map({{"kind", "NodeList"}, {"items", items}}))}).text, text);
}

TEST(ImportDump, QuotesWhatAnotherParserWouldNotTakeForText) {
  for (const char* text : {"true", "Off", "N", "null", "8", "1e3", "0x1f", "1.10", "2026-01-31"}) {
    const std::string label = fmt::format(R"("{0}": "{0}")", text);
    EXPECT_THAT(Imported({labelled("a", label)}).text, HasSubstr("labels: {" + label + '}'));
  }
  EXPECT_THAT(Imported({labelled("a", "mig: '1g.5gb'")}).text, HasSubstr("labels: {mig: 1g.5gb}"));
}

TEST(ImportDump, KeepsAnyDriversDevicesInATemplate) {
  const auto nic = [](const char* name, const char* mac, const char* more) {
    return labelled(name, "pool: net") +
           slice(
               name, "nic.example.com",
               fmt::format(
                   R"(devices: [{{name: eth0, attributes: {{mac: {{string: "{}"}}, note: {{string: "a: #b, \"c\""}}}}{}}}])",
                   mac, more));
  };
  const Imported imported(
      {nic("a", "00:01", ", taints: [{key: broken, effect: NoSchedule}]"), nic("b", "00:02", ""),
       "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: nic, uid: u}\n"
       "spec: {selectors: [{cel: {expression: device.driver == 'nic.example.com'}}]}\n"});
  ASSERT_THAT(imported.names(), ElementsAre("net"));
  const provider::NodeGroup& group = imported.file.groups[0];
  const kube::Device& device = group.pools.at(0).content.devices.at(0);
  EXPECT_EQ(device.attributes.at("note").text, "a: #b, \"c\"");
  EXPECT_THAT(device.taints, IsEmpty());
  EXPECT_EQ(group.classes.at(0)->selectors.at(0).expression, "device.driver == 'nic.example.com'");
  EXPECT_THAT(imported.warnings, AllOf(Contains(HasSubstr("devices differ in mac; those of a")),
                                       Contains(HasSubstr("device taint broken"))));
}

TEST(ImportDump, GuessesTheNodeAroundSlicesAndDropsTheirUuids) {
  const auto card = [](const char* name, const char* uuid) {
    return slice(name, "gpu.nvidia.com",
                 fmt::format("devices: [{{name: gpu-0, attributes: {{uuid: {{string: GPU-{}}}, "
                             "productName: {{string: NVIDIA L4}}}}}}]",
                             uuid));
  };
  const Imported imported({card("a", "secret") + card("b", "other")});
  EXPECT_THAT(imported.names(), ElementsAre("l4-x1"));
  EXPECT_THAT(imported.text, AllOf(HasSubstr("# 2 nodes. Guessed: maxSize, cpu, memory."),
                                   Not(HasSubstr("secret"))));
  EXPECT_THAT(imported.warnings, Contains(HasSubstr("no Node for a, b")));
}

TEST(ImportDump, NamesAPoolThatIsIncomplete) {
  const Imported imported(
      {node("a", kCpuNode),
       "apiVersion: resource.k8s.io/v1\nkind: ResourceSlice\nspec: {driver: d.io, "
       "nodeName: a, pool: {name: a, resourceSliceCount: 2}}\n"});
  EXPECT_THAT(imported.file.groups.at(0).pools, IsEmpty());
  EXPECT_THAT(imported.warnings,
              Contains(HasSubstr("d.io/a has 1 of its resourceSliceCount of 2")));
}

TEST(ImportDump, WorksGpusOutFromLabelsAlone) {
  const Imported imported({R"({"nvidia.com/gpu.product": "NVIDIA-A30", "nvidia.com/gpu.count": "2",
    "nvidia.com/gpu.replicas": "0", "nvidia.com/mig-2g.12gb.count": "4",
    "nvidia.com/mig-2g.12gb.replicas": "3"})"});
  EXPECT_EQ(at(imported.tree, "nodeGroups/0/resources"),
            R"({"cpu":"16","memory":"128Gi","nvidia.com/mig-2g.12gb":"12"})");
  EXPECT_EQ(at(imported.tree, "nodeGroups/0/match"), R"({"nvidia.com/gpu.product":"NVIDIA-A30"})");
}

TEST(ImportDump, NamesWhatItLeavesOutOrDoesNotKnow) {
  const Imported imported(
      {node("a", "cpu: 1, memory: 1Gi, example.com/gpu-count: 2") + pod("p", "")});
  EXPECT_THAT(imported.warnings, AllOf(Contains(HasSubstr("left out: Pod")),
                                       Contains(HasSubstr("not as GPUs: example.com/gpu-count"))));
}

TEST(ImportDump, RefusesBadInputWithItsPlace) {
  EXPECT_THAT(importError({labelled("a", "team: a b")}),
              HasSubstr("input-0:4: metadata.labels.team: expected at most 63"));
  EXPECT_THAT(importError({node("a", "memory: 512GB")}),
              HasSubstr("input-0:6: status.capacity.memory"));
  EXPECT_THAT(importError({pod("p", "")}), HasSubstr("no node is described there; expected Nodes"));
  EXPECT_THAT(importError({""}), HasSubstr("no node is described there"));
  EXPECT_THAT(importError({"replicas: 3\n"}), HasSubstr("input-0:1: this has no kind"));
  EXPECT_THAT(importError({"NAME STATUS\n"}), HasSubstr("expected Nodes, ResourceSlices"));
}

TEST(GroupFile, RefusesABadInlineTemplateOrZone) {
  const auto error = [](const std::string& keys) {
    return errorOf([&] {
      groupsOf("- {name: g, maxSize: 1, resources: {cpu: 1, memory: 1Gi}, " + keys + "}");
    });
  };
  EXPECT_THAT(error("template: [{apiVersion: v1, kind: Pod}]"), HasSubstr("template[0].kind"));
  EXPECT_THAT(error("template: [{apiVersion: x.io/v1, kind: Node}]"),
              HasSubstr("template[0].apiVersion"));
  EXPECT_THAT(error("template: {kind: Node}"), HasSubstr("a file's path, or a list of objects"));
  EXPECT_THAT(error("zones: {a: {k: not valid}}"), HasSubstr("zones.a.k: expected"));
}

}  // namespace
}  // namespace gpuscale::test
