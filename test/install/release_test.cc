// deploy/chart, installed on a real control plane. No kubelet runs there, so the daemon
// runs here, with its pod's arguments, volumes and service account.

#include <cstdlib>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/text.h"
#include "test/install/chart.h"
#include "test/install/permissions.h"
#include "test/install/pod_files.h"
#include "test/support/autoscalers.h"
#include "test/support/devices.h"
#include "test/support/http.h"
#include "test/support/manifests.h"
#include "test/support/provider_client.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

constexpr const char* kPlainGroup = R"(
- {name: gpu, maxSize: 9, resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, count: 4},
   pricePerHour: 4, boot: {gpuDelay: 3s}})";

class LiveChart : public Chart {
 protected:
  void SetUp() override {
    Chart::SetUp();
    if (IsSkipped() || HasFailure()) return;
    plane = ControlPlane::start(permissions.environment());
    if (!plane) GTEST_SKIP() << kNoControlPlane;
    terminal.set("KUBECONFIG", plane->kubeconfig());
    plane->request("POST", "/api/v1/namespaces", "metadata: {name: gpuscale}");
  }

  /// Runs the manual's command, with these groups and options.
  void install(const std::string& groups, const std::string& options = "") {
    terminal.files().write("groups.yaml", groupFile(groups));
    terminal.succeed(commandsOf("install.md", "The chart") +
                     " --set-file groups=groups.yaml --set extraArgs={--heartbeat-interval=1s} " +
                     options);
  }

  Document deployment(const std::string& name) {
    return getFrom(*plane, "/apis/apps/v1/namespaces/gpuscale/deployments/" + name);
  }

  /// Returns once the pod's probes pass.
  void startDaemon() {
    const Document described = deployment("gpuscale");
    const Field pod = Field(described)["spec"]["template"]["spec"];
    const Field container = pod["containers"].items().at(0);
    daemon.reset();
    daemonFiles = std::make_unique<PodFiles>(*plane, "gpuscale", PodFiles::Replacements());
    daemonFiles->mount(pod["volumes"], container["volumeMounts"]);
    std::vector<std::string> arguments;
    for (const std::string& argument : container["args"].strings()) {
      if (argument == "--in-cluster") {
        arguments.push_back("--kubeconfig=" +
                            daemonFiles->kubeconfigOf(pod["serviceAccountName"].string()));
      } else if (argument.find("-listen=") != std::string::npos) {
        arguments.insert(arguments.end(), {split(argument, '=').front(), "127.0.0.1:0"});
      } else if (argument != "serve") {
        arguments.push_back(daemonFiles->translate(argument));
      }
    }
    daemon = std::make_unique<Daemon>(arguments);
    for (const char* probe : {"livenessProbe", "readinessProbe"}) {
      const std::string url =
          "http://" + metricsAddressOf(*daemon) + container[probe]["httpGet"]["path"].string();
      ASSERT_TRUE(eventually([&] { return fetch(url) == "ok\n200"; })) << probe;
    }
  }

  void mountForAutoscaler(const Field& volumes, const Field& mounts) {
    autoscalerFiles = std::make_unique<PodFiles>(
        *plane, "gpuscale",
        PodFiles::Replacements{{"gpuscale.gpuscale.svc:8086", daemon->address()}});
    autoscalerFiles->mount(volumes, mounts);
  }

  /// The path of the cloud config that our values for its chart give cluster-autoscaler.
  std::string cloudConfig() {
    const Document file =
        readDocumentFile(sourceFile("deploy/cluster-autoscaler-values.yaml"), nullptr);
    const Field values(file);
    mountForAutoscaler(values["extraVolumes"], values["extraVolumeMounts"]);
    return autoscalerFiles->translate(values["extraArgs"]["cloud-config"].string());
  }

  /// A client that goes by that cloud config.
  ProviderClient connect() {
    const Document config = readDocumentFile(cloudConfig(), nullptr);
    const auto file = [&](const char* key) { return Field(config)[key].string(); };
    terminal.succeed(fmt::format(
        "openssl verify -purpose sslserver -verify_hostname gpuscale.gpuscale.svc -CAfile {} {}",
        file("cacert"), daemonFiles->translate("/etc/gpuscale/tls/tls.crt")));
    return ProviderClient(file("address"), grpc::SslCredentials({readTextFile(file("cacert")),
                                                                 readTextFile(file("key")),
                                                                 readTextFile(file("cert"))}));
  }

  void deploy(const std::string& name, int pods, const std::string& limits = kOneGpu) const {
    plane->create(workload("Deployment", name, pods, limits, {kToleratesKwok}));
  }

  void undeploy(const std::string& name) const {
    plane->request("DELETE", "/apis/apps/v1/namespaces/default/deployments/" + name);
  }

  [[nodiscard]] bool comesTo(std::int64_t pods, std::size_t nodes) const {
    return eventually([&] {
      return plane->countRunningPods() == pods &&
             plane->list<kube::Node>(Kind::kNode).size() == nodes;
    });
  }

  /// For whichever autoscaler runs.
  void expectZeroToThreeToZero() const {
    deploy("web", 12);
    ASSERT_TRUE(comesTo(12, 3));
    undeploy("web");
    EXPECT_TRUE(comesTo(0, 0));
    EXPECT_THAT(permissions.refused(), IsEmpty());
  }

  /// The daemon has been refused nothing, and has used all that it is granted but `unused`.
  void expectLeastPrivilege(const std::set<std::string>& unused = {}) const {
    eventually([&] { return permissions.unused(*plane) == unused; });
    EXPECT_EQ(permissions.unused(*plane), unused);
    EXPECT_THAT(permissions.refused(), IsEmpty());
  }

  Permissions permissions;
  std::unique_ptr<ControlPlane> plane;
  std::unique_ptr<PodFiles> daemonFiles;
  std::unique_ptr<PodFiles> autoscalerFiles;
  std::unique_ptr<Daemon> daemon;
};

TEST_F(LiveChart, InstallsUnderRestrictedPodSecurityUpgradesAndUninstalls) {
  plane->request(
      "PATCH", "/api/v1/namespaces/gpuscale",
      R"({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})",
      "Content-Type: application/merge-patch+json");
  const std::string command = commandsOf("install.md", "The chart");
  terminal.succeed(command);
  EXPECT_TRUE(eventually([&] { return plane->list<kube::Pod>(Kind::kPod).size() == 1; }));

  const std::string secrets = "/api/v1/namespaces/gpuscale/secrets/";
  const auto dataOf = [&](const char* name) {
    return at(getFrom(*plane, secrets + name).root, "data");
  };
  const std::pair first(dataOf("gpuscale-tls"), dataOf("gpuscale-client-tls"));
  terminal.succeed(command);
  EXPECT_TRUE(first == std::pair(dataOf("gpuscale-tls"), dataOf("gpuscale-client-tls")));
  plane->request("DELETE", secrets + "gpuscale-client-tls");
  terminal.succeed(command);
  EXPECT_TRUE(first.first != dataOf("gpuscale-tls") &&
              first.second != dataOf("gpuscale-client-tls"));

  for (const char* options : kVariants) terminal.succeed(command + ' ' + options);
  terminal.succeed(command);
  terminal.succeed(commandsOf("install.md", "Removing it"));
  EXPECT_THAT(plane->request("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles"),
              Not(HasSubstr("gpuscale")));
}

TEST_F(LiveChart, ACallerWithItsCertificateGoesFromZeroToThreeToZero) {
  install(kPlainGroup);
  ASSERT_NO_FATAL_FAILURE(startDaemon());
  EXPECT_THAT(ProviderClient(daemon->address()).increase("gpu", 1), HasSubstr("error 14"));
  ProviderClient client = connect();
  deploy("web", 12);
  EXPECT_EQ(client.increase("gpu", 3), "");
  ASSERT_TRUE(comesTo(12, 3));
  undeploy("web");
  ASSERT_TRUE(comesTo(0, 3));
  expectLeastPrivilege({"delete nodes"});
  for (const int number : {0, 1, 2}) EXPECT_EQ(client.remove("gpu", number), "");
  EXPECT_TRUE(comesTo(0, 0));
  expectLeastPrivilege();
}

TEST_F(LiveChart, WithoutOneOfItsVerbsTheDaemonIsRefused) {
  install(kPlainGroup);
  plane->request("PATCH", "/apis/rbac.authorization.k8s.io/v1/clusterroles/gpuscale:gpuscale",
                 R"([{"op": "replace", "path": "/rules/0/verbs", "value": ["list", "watch"]}])",
                 "Content-Type: application/json-patch+json");
  ASSERT_NO_FATAL_FAILURE(startDaemon());
  EXPECT_EQ(connect().increase("gpu", 1), "");
  EXPECT_TRUE(daemon->logs("forbidden"));
  EXPECT_TRUE(eventually([&] { return permissions.refused().contains("create nodes"); }));
  EXPECT_THAT(plane->list<kube::Node>(Kind::kNode), IsEmpty());
}

TEST_F(LiveChart, DraFaultsAndTheOperatorBringTheirPermissions) {
  install(R"(
- {name: gpu, maxSize: 9, resources: {cpu: 8, memory: 32Gi}, gpu: {model: L4, count: 4, expose: dra},
   faults: [{kind: stockout, capacity: 1}]})",
          "--set gpuOperator.enabled=true");
  plane->create(
      node("real", "cpu: 1", {.metadata = "labels: {run.ai/simulated-gpu-node-pool: default}"}));
  ASSERT_NO_FATAL_FAILURE(startDaemon());
  ProviderClient client = connect();
  EXPECT_EQ(client.increase("gpu", 2), "");
  plane->create(
      claimTemplate("card", exactly(kWholeCard)) +
      workload("Deployment", "web", 1, "", {kToleratesKwok + (", " + fromTemplate("card"))}));
  ASSERT_TRUE(comesTo(1, 2));
  terminal.succeed(autoscalerFiles->translate(
      "cd /etc/gpuscale/tls; gpuscale fault add gpu gpuFailure --server gpuscale.gpuscale.svc:8086 "
      "--tls-cert tls.crt --tls-key tls.key --tls-ca ca.crt"));
  undeploy("web");
  expectLeastPrivilege({"delete nodes"});
}

TEST_F(LiveChart, ItsOwnLoopGoesFromZeroToThreeDrainsAndReturnsToZero) {
  const std::string flags = fmt::format(
      "--set autoscale.enabled=true --set 'autoscale.flags={{{}}}'",
      fmt::join(quickFlagsAnd({"--scale-down-unneeded-time=3s", "--expander=priority"}), ","));
  install(kPlainGroup, flags);
  ASSERT_NO_FATAL_FAILURE(startDaemon());
  deploy("web", 12);
  ASSERT_TRUE(comesTo(12, 3));
  deploy("spread", 3, "cpu: 1");
  ASSERT_TRUE(comesTo(15, 3));
  undeploy("web");
  ASSERT_TRUE(comesTo(3, 1));
  undeploy("spread");
  ASSERT_TRUE(comesTo(0, 0));
  // It asks for Volcano's kinds, and learns that there are none to watch.
  expectLeastPrivilege({"watch jobs.batch.volcano.sh", "watch podgroups.scheduling.volcano.sh"});

  install(kPlainGroup, flags + " --set autoscale.policy=stock");
  ASSERT_NO_FATAL_FAILURE(startDaemon());
  expectLeastPrivilege();
}

class LiveChartStockAutoscaler : public LiveChart {
 protected:
  void SetUp() override {
    if (!StockAutoscaler::isThere()) GTEST_SKIP() << StockAutoscaler::kAbsent;
    LiveChart::SetUp();
  }
};

TEST_F(LiveChartStockAutoscaler, GoesFromZeroToThreeToZeroAndAsksTheExpander) {
  install(
      kPlainGroup + std::string("\n- {name: dear, maxSize: 9, resources: {cpu: 8, memory: 32Gi}, "
                                "gpu: {model: T4, count: 4}, pricePerHour: 9}"),
      "--set expander.enabled=true");
  ASSERT_NO_FATAL_FAILURE(startDaemon());
  const std::string log = daemon->log();
  const std::string expander =
      split(log.substr(log.find("127.0.0.1", log.find("the expander is at"))), '\n').front();
  const std::string config = cloudConfig();
  const StockAutoscaler autoscaler(
      *plane, daemon->address(),
      {"--cloud-config=" + config, "--scale-down-unneeded-time=3s", "--expander=grpc",
       "--grpc-expander-url=" + expander,
       "--grpc-expander-cert=" + autoscalerFiles->translate("/etc/gpuscale/tls/ca.crt")});
  expectZeroToThreeToZero();
  EXPECT_THAT(daemon->log(), HasSubstr("dear"));
}

TEST_F(LiveChartStockAutoscaler, GoesFromZeroToThreeToZeroAsItsOwnChartRunsIt) {
  if (std::getenv("CLUSTER_AUTOSCALER_CHART") == nullptr)
    GTEST_SKIP() << "NOT TESTED with cluster-autoscaler's chart: set CLUSTER_AUTOSCALER_CHART";
  install(kPlainGroup);
  ASSERT_NO_FATAL_FAILURE(startDaemon());
  terminal.succeed(commandsOf("install.md", "With cluster-autoscaler's chart"));
  const Document described = deployment("cluster-autoscaler-externalgrpc-cluster-autoscaler");
  const Field pod = Field(described)["spec"]["template"]["spec"];
  const Field container = pod["containers"].items().at(0);
  mountForAutoscaler(pod["volumes"], container["volumeMounts"]);
  std::vector<std::string> flags = {
      "--kubeconfig=" + autoscalerFiles->kubeconfigOf(pod["serviceAccountName"].string()),
      "--scale-down-unneeded-time=3s"};
  for (const std::string& word : container["command"].strings()) {
    if (word.starts_with("--")) flags.push_back(autoscalerFiles->translate(word));
  }
  ASSERT_THAT(flags, Contains("--cloud-provider=externalgrpc"));
  const StockAutoscaler autoscaler(*plane, daemon->address(), flags);
  expectZeroToThreeToZero();
}

}  // namespace
}  // namespace gpuscale::test
