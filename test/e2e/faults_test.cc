// Faults on a real control plane, beside the simulation of the same files.

#include <fmt/format.h>

#include "base/document/reader.h"
#include "kube/small_kinds.h"
#include "test/support/autoscalers.h"
#include "test/support/certificate.h"
#include "test/support/choices.h"
#include "test/support/provider_client.h"

namespace gpuscale::test {
namespace {

class LiveFaults : public Live {
 protected:
  /// Returns the arguments for `serve`.
  std::vector<std::string> prefer(const std::string& fault) {
    const std::string hardware =
        "maxSize: 9, resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, count: 4}, boot: {delay: "
        "4s}";
    return {"--kubeconfig", plane().kubeconfig(), "-g",
            files().write("groups.yaml",
                          groupFile(fmt::format("- {{name: spot, pricePerHour: 1, {0}, faults: "
                                                "[{1}]}}\n- {{name: sure, pricePerHour: 3, {0}}}",
                                                hardware, fault)))};
  }

  /// Each group's nodes once the pods run.
  std::string outcomeOfLiveRun() {
    plane().create(manifests_);
    EXPECT_TRUE(eventually([&] { return plane().countRunningPods() == 12; }));
    std::map<std::string, int> nodes;
    for (const kube::NodePtr& made : plane().list<kube::Node>(kube::Kind::kNode))
      ++nodes[made->meta.name.substr(0, 4)];
    return fmt::format("spot {}, sure {}", nodes["spot"], nodes["sure"]);
  }

  std::string outcomeOfSimulation(std::int64_t minor, const std::vector<std::string>& flags) {
    files().write("manifests.yaml", manifests_);
    const Finished run = gpuscale(
        {"simulate", "-o", "json",
         files().write(
             "scenario.yaml",
             fmt::format("{{apiVersion: gpuscale/v1, kind: Scenario, nodeGroups: groups.yaml, "
                         "duration: 2m, steps: [{{apply: manifests.yaml}}], "
                         "autoscaler: {{version: '1.{}', flags: [--scan-interval=1s, {}]}}}}",
                         minor, fmt::join(flags, ", ")))});
    const Document result = readDocument(run.output, {"result"});
    return fmt::format("spot {}, sure {}", at(result.root, "groups/spot/peak"),
                       at(result.root, "groups/sure/peak"));
  }

  /// The reason of each of gpuscale's Events, with what it is about.
  std::set<std::string> events() {
    std::set<std::string> all;
    for (const auto& event : plane().list<kube::Event>(kube::Kind::kEvent)) {
      if (event->component == "gpuscale") all.insert(event->reason + ' ' + event->about.name);
    }
    return all;
  }

 private:
  std::string manifests_ =
      priorityMap("{20: [spot], 10: [sure]}") +
      workload("Deployment", "web", 12, "cpu: 1, nvidia.com/gpu: 1", {kToleratesKwok});
};

TEST_F(LiveFaults, TheOwnLoopFallsBackFromAStockout) {
  const Daemon daemon(withOwnLoop(prefer("{kind: stockout, capacity: 1}")));
  EXPECT_EQ(outcomeOfLiveRun(), "spot 1, sure 2");
  EXPECT_THAT(events(), ElementsAre("Stockout gpuscale-spot"));
}

TEST_F(LiveFaults, NodesBreakOnCommandAndEachBreakIsAnEvent) {
  const Daemon daemon(prefer(""));
  ProviderClient client(daemon.address());
  const auto add = [&](const char* group, const char* kind) {
    ASSERT_EQ(gpuscale({"fault", "add", group, kind, "--server", daemon.address()}).status, 0);
  };
  const auto describeNodes = [&] {
    std::string text;
    for (const kube::NodePtr& made : plane().list<kube::Node>(kube::Kind::kNode)) {
      text +=
          fmt::format("{}:{}{} ", made->meta.name,
                      kube::quantityOf(made->allocatable, kube::kNvidiaGpu).value(),
                      made->isReady() && !made->hasTaint(kube::kNotReadyTaint) ? "" : ":unready");
    }
    return text;
  };
  add("spot", "neverReady");
  add("sure", "gpuFailure");
  client.increase("spot", 1);
  client.increase("sure", 1);
  EXPECT_TRUE(eventually([&] { return describeNodes() == "spot-0:0:unready sure-0:3 "; }))
      << describeNodes();
  add("sure", "preempt");
  EXPECT_TRUE(eventually([&] {
    return describeNodes() == "spot-0:0:unready " && events().contains("Preempt sure-0");
  }));
  EXPECT_EQ(client.targetOf("sure"), "");
  EXPECT_THAT(events(), testing::IsSupersetOf({"GpuFailure sure-0", "NeverReady gpuscale-spot"}));
}

class LiveFaultsOfStock : public LiveFaults, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (!StockAutoscaler::isThere()) GTEST_SKIP() << StockAutoscaler::kAbsent;
    LiveFaults::SetUp();
  }
};

TEST_P(LiveFaultsOfStock, TheRealAutoscalerFallsBackOverMutualTlsAsTheSimulationDoes) {
  const Certificate authority;
  const Certificate server(&authority);
  const Certificate caller(&authority);
  const Daemon daemon(server.withTls(prefer(GetParam()), authority));
  // The pods count together, so that the first scale-up is for all of them.
  const std::vector<std::string> flags = {"--expander=priority", "--max-node-provision-time=12s",
                                          "--new-pod-scale-up-delay=3s"};
  const StockAutoscaler autoscaler(plane(), daemon.address(), flags,
                                   fmt::format("cert: {}\nkey: {}\ncacert: {}\n", caller.path(),
                                               caller.key(), authority.path()));
  const std::string live = outcomeOfLiveRun();
  RecordProperty("outcome", live);
  EXPECT_EQ(live, outcomeOfSimulation(StockAutoscaler::minorVersion(), flags));
  EXPECT_THAT(autoscaler.log(), HasSubstr("Disabling scale-up for node group spot"));
}

INSTANTIATE_TEST_SUITE_P(Live, LiveFaultsOfStock,
                         testing::Values("{kind: stockout}", "{kind: stockout, capacity: 1}",
                                         "{kind: quota}", "{kind: rpcDelay, delay: 6s}",
                                         "{kind: neverReady}", "{kind: noGpus}"));

}  // namespace
}  // namespace gpuscale::test
