// Volcano's real scheduler on fake nodes, beside a simulation of the same files.

#include "kube/volcano.h"

#include <cstdlib>
#include <iostream>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"
#include "test/support/volcano.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

/// Two nodes, each with four cards of 5.
constexpr const char* kGroups =
    "- {name: g, minSize: 2, maxSize: 2, resources: {cpu: 4, memory: 8Gi, "
    "volcano.sh/gpu-number: 4, volcano.sh/gpu-memory: 20}}";
constexpr const char* kOneAndOne = "volcano.sh/gpu-number: 1, volcano.sh/gpu-memory: 1";
constexpr const char* kVolcanoApi = "/apis/scheduling.volcano.sh/v1beta1";

/// A custom resource that may hold anything.
std::string definitionOf(const std::string& kind, const std::string& plural,
                         const std::string& group, const std::string& version,
                         const std::string& scope) {
  return fmt::format(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {1}.{2}}}
spec:
  group: {2}
  scope: {4}
  names: {{kind: {0}, plural: {1}}}
  versions:
  - {{name: {3}, served: true, storage: true,
     schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}})",
                     kind, plural, group, version, scope);
}

/// Volcano's default, with one of its two ways to share cards.
std::string configWith(const std::string& mode) {
  return fmt::format(R"(
actions: enqueue, allocate, backfill
tiers:
- plugins: [{{name: priority}}, {{name: gang}}, {{name: conformance}}]
- plugins:
  - name: overcommit
  - name: drf
  - {{name: predicates, arguments: {{predicate.{}: true}}}}
  - name: proportion
  - name: nodeorder)",
                     mode);
}

/// A PodGroup and its pods. Volcano's controllers, which would make the group, do not run here.
std::string gang(const std::string& name, int size, const std::string& limits,
                 const std::string& more = "") {
  std::string yaml = podGroup(name, fmt::format("queue: default, minMember: {}, {}", size, more));
  for (int i = 0; i < size; ++i) {
    yaml += pod(fmt::format("{}-{}", name, i), limits,
                {fmt::format("{}, {}", kByVolcano, kToleratesKwok), memberOf(name)});
  }
  return yaml;
}

std::string loners(int count, const std::string& limits) {
  std::string yaml;
  for (int i = 0; i < count; ++i) yaml += gang(fmt::format("p{}", i), 1, limits);
  return yaml;
}

class LiveVolcano : public Live {
 protected:
  void SetUp() override {
    const char* path = std::getenv("VOLCANO_SCHEDULER_BIN");
    if (path == nullptr || *path == '\0')
      GTEST_SKIP() << "NOT TESTED against Volcano: set VOLCANO_SCHEDULER_BIN to its scheduler";
    program_ = path;
    Live::SetUp();
  }

  /// Gives the same files to a simulation and to the real scheduler. Both must bind `count` pods.
  void expectBothToBind(std::int64_t count, const std::string& mode, const std::string& yaml) {
    const std::string groups = files().write("groups.yaml", groupFile(kGroups));
    const std::string config = files().write("volcano.conf", configWith(mode));
    files().write("pods.yaml", yaml);
    EXPECT_EQ(simulate(), std::to_string(count));

    defineVolcanosKinds();
    const Daemon daemon({"-g", groups, "--kubeconfig", plane().kubeconfig()});
    ASSERT_TRUE(eventually([&] { return usableNodes() == 2; }));
    plane().create(yaml);
    const Process scheduler({{program_, "--kubeconfig=" + plane().kubeconfig(),
                              "--scheduler-conf=" + config, "--leader-elect=false",
                              "--listen-address=127.0.0.1:0", "--healthz-address=127.0.0.1:0"}});
    // It has seen every pod since its first cycle, so those that it then refuses stay refused.
    EXPECT_TRUE(eventually([&] {
      return std::ranges::all_of(plane().list<kube::Pod>(Kind::kPod),
                                 [](const kube::PodPtr& one) {
                                   return one->isReady() || one->isUnschedulable();
                                 }) &&
             plane().countRunningPods() >= count;
    }));
    EXPECT_EQ(plane().countRunningPods(), count);
    if (HasFailure()) std::cerr << "The scheduler's log:\n" << scheduler.errors();
  }

  /// The names of the PodGroups that have not left Pending.
  std::vector<std::string> heldGroups() {
    std::vector<std::string> names;
    for (const kube::PodGroupPtr& group : plane().list<kube::PodGroup>(Kind::kPodGroup)) {
      if (group->isHeld()) names.push_back(group->meta.name);
    }
    return names;
  }

  std::string simulated;  ///< The simulation's JSON.

 private:
  std::string simulate() {
    const std::string scenario = files().write("scenario.yaml", R"(
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups: groups.yaml
schedulers: {volcano: volcano.conf}
steps: [{at: 1m, apply: pods.yaml}])");
    const Finished run = gpuscale({"simulate", scenario, "-o", "json"});
    simulated = run.output;
    return run.status == 0 ? at(readDocument(simulated, {"result.json"}).root, "pods/scheduled")
                           : run.errors;
  }

  void defineVolcanosKinds() {
    constexpr const char* kPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
    for (const std::string& definition :
         {definitionOf("PodGroup", "podgroups", "scheduling.volcano.sh", "v1beta1", "Namespaced"),
          definitionOf("Queue", "queues", "scheduling.volcano.sh", "v1beta1", "Cluster"),
          definitionOf("Numatopology", "numatopologies", "nodeinfo.volcano.sh", "v1alpha1",
                       "Cluster")}) {
      plane().request("POST", kPath, definition);
    }
    ASSERT_TRUE(eventually([&] {
      const Document list = readDocument(plane().request("GET", kPath), {"list.json"});
      return std::ranges::all_of(Field(list)["items"].items(), [](const Field& item) {
        return std::ranges::any_of(item["status"]["conditions"].items(), [](const Field& one) {
          return one["type"].string() == "Established" && one["status"].string() == "True";
        });
      });
    }));
    plane().request("POST", std::string(kVolcanoApi) + "/queues",
                    "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: "
                    "default}\nspec: {weight: 1}\nstatus: {state: Open}");
  }

  std::int64_t usableNodes() {
    return std::ranges::count_if(plane().list<kube::Node>(Kind::kNode), [](const auto& one) {
      return one->isReady() && !one->hasTaint(kube::kNotReadyTaint);
    });
  }

  std::string program_;
};

TEST_F(LiveVolcano, ByNumberEachPodOfOneAndOneTakesACard) {
  expectBothToBind(8, "GPUNumberEnable", loners(10, kOneAndOne));
}

TEST_F(LiveVolcano, WhenSharingTheNumberStillBoundsPodsOfOneAndOne) {
  expectBothToBind(8, "GPUSharingEnable", loners(10, kOneAndOne));
}

TEST_F(LiveVolcano, WhenSharingMemoryIsFittedCardByCardAndNotToANodesTotal) {
  expectBothToBind(8, "GPUSharingEnable", loners(12, "volcano.sh/gpu-memory: 3"));
}

TEST_F(LiveVolcano, AGroupIsHeldIfTheClusterLacksItsMinimumThoughItsPodWouldFit) {
  const auto asking = [](const std::string& name, int cards) {
    return gang(name, 1, kOneAndOne,
                fmt::format("minResources: {{cpu: 1, volcano.sh/gpu-number: {}}}", cards));
  };
  expectBothToBind(1, "GPUNumberEnable", asking("greedy", 10) + asking("modest", 8));
  EXPECT_THAT(heldGroups(), ElementsAre("greedy"));
  EXPECT_THAT(simulated, HasSubstr("held in Pending; volcano.sh/gpu-number: needs 10"));
}

}  // namespace
}  // namespace gpuscale::test
