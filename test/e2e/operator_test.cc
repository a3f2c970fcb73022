// The fake GPU operator and its metrics, with a real control plane and a real Prometheus.

#include <algorithm>
#include <csignal>
#include <map>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "kube/devices/slice.h"
#include "test/support/control_plane.h"
#include "test/support/http.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;
using LiveOperator = Live;

/// Debian's, on a free port of loopback, with one target.
class Prometheus {
 public:
  explicit Prometheus(const std::string& target)
      : process_({{"prometheus", "--web.listen-address=127.0.0.1:0",
                   "--storage.tsdb.path=" + (files_.path() / "data").string(),
                   "--config.file=" +
                       files_.write("prometheus.yml",
                                    "scrape_configs: [{job_name: dcgm, scrape_interval: 1s, "
                                    "static_configs: [{targets: ['" +
                                        target + "']}]}]")}}) {
    const std::string before = "msg=\"Listening on\" address=";
    EXPECT_TRUE(eventually([&] {
      return process_.errors().find(before) != std::string::npos &&
             process_.errors().find("Server is ready") != std::string::npos;
    })) << process_.errors();
    const std::string log = process_.errors();
    const std::size_t start = log.find(before) + before.size();
    address_ = log.substr(start, log.find('\n', start) - start);
  }

  /// The values of `metric` that have a pod, by the pod's name and `label`.
  [[nodiscard]] std::map<std::string, double> byPod(const std::string& metric,
                                                    const std::string& label) const {
    const std::string answer =
        fetch(fmt::format("http://{}/api/v1/query?query={}", address_, metric));
    const Document body = readDocument(answer.substr(0, answer.size() - 3), {"the answer"});
    std::map<std::string, double> values;
    for (const Field& series : Field(body)["data"]["result"].items()) {
      const Field labels = series["metric"];
      if (!labels["pod"]) continue;
      values[labels["pod"].string() + ' ' + labels[label].stringOr("")] =
          series["value"].items().at(1).number(0, 1e9);
    }
    return values;
  }

 private:
  TempDir files_;
  Process process_;
  std::string address_;
};

void patch(ControlPlane& plane, const std::string& path, const std::string& json) {
  plane.request("PATCH", path, json, "Content-Type: application/merge-patch+json");
}

TEST_F(LiveOperator, PrometheusFindsAnAnnotatedPodBetweenTenAndThirty) {
  const std::string groups = files().write("groups.yaml", groupFile(R"([
    {name: whole, minSize: 1, maxSize: 1, resources: {cpu: 8, memory: 8Gi},
     gpu: {model: L4, count: 1, expose: dra}},
    {name: cut, minSize: 1, maxSize: 1, resources: {cpu: 8, memory: 8Gi},
     gpu: {model: A100-40GB, count: 1, expose: dra, mig: {strategy: dynamic}}}])"));
  const Daemon daemon({"--kubeconfig", plane().kubeconfig(), "-g", groups, "--gpu-operator",
                       "--metrics-listen", "127.0.0.1:0"});
  const Prometheus prometheus(metricsAddressOf(daemon));
  gpuscale({"nodes", "create", "-n", "1", "--kubeconfig", plane().kubeconfig()});
  patch(plane(), "/api/v1/nodes/gpuscale-node-0",
        R"({"metadata": {"labels": {"run.ai/simulated-gpu-node-pool": "default"}}})");
  const auto on = [](const char* product) {
    return fmt::format("{}, nodeSelector: {{nvidia.com/gpu.product: {}}}", kToleratesKwok, product);
  };
  plane().create(pod("annotated", kOneGpu,
                     {on("Tesla-K80"), "annotations: {run.ai/simulated-gpu-utilization: 10-30}"}) +
                 pod("plain", kOneGpu, {on("Tesla-K80")}) +
                 pod("extended", kOneGpu, {on("NVIDIA-L4")}) + R"(---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: small}
spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: mig.nvidia.com, selectors:
  [{cel: {expression: "device.attributes['gpu.nvidia.com'].profile == '2g.10gb'"}}]}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: claimed}
spec:
  tolerations: [{operator: Exists}]
  resourceClaims: [{name: c, resourceClaimTemplateName: small}]
  containers: [{name: user, image: none, resources: {claims: [{name: c}]}}]
)");

  std::map<std::string, double> found;
  EXPECT_TRUE(eventually([&] {
    found = prometheus.byPod("DCGM_FI_DEV_GPU_UTIL", "container");
    return std::ranges::count_if(found, [](const auto& one) { return one.second > 0; }) == 4;
  }));
  EXPECT_THAT(found, ElementsAre(Pair("annotated main", AllOf(testing::Ge(10), testing::Le(30))),
                                 Pair("claimed user", 100), Pair("extended main", 100),
                                 Pair("plain main", 100)));
  EXPECT_THAT(prometheus.byPod("DCGM_FI_DEV_FB_USED", "GPU_I_PROFILE"),
              AllOf(Contains(Pair("claimed 2g.10gb", 9856)), Contains(Pair("plain ", 11441))));
  std::string uuid;
  for (const auto& slice : plane().list<kube::ResourceSlice>(Kind::kResourceSlice)) {
    if (slice->nodeName != "whole-0") continue;
    uuid = slice->content->devices.at(0).textOf("gpu.nvidia.com", "uuid");
  }
  EXPECT_THAT(prometheus.byPod("DCGM_FI_PROF_GR_ENGINE_ACTIVE", "UUID"),
              Contains(Pair("extended " + uuid, 1)));
}

TEST_F(LiveOperator, AForeignNodeFollowsEditsAndIsRestoredByTheNextDaemon) {
  plane().request("POST", "/api/v1/namespaces",
                  "{apiVersion: v1, kind: Namespace, metadata: {name: fake}}");
  plane().create(node("worker", "cpu: 8, nvidia.com/gpu: 1",
                      {.metadata = "labels: {nvidia.com/gpu.product: Real}"}));
  plane().request("POST", "/api/v1/namespaces/fake/configmaps", R"(
apiVersion: v1
kind: ConfigMap
metadata: {name: topology, namespace: fake}
data: {topology.yml: "nodePools: {big: {gpu: {profile: a100}}}"}
)");
  const auto current = [&] { return plane().list<kube::Node>(Kind::kNode).at(0); };
  const auto comesToHave = [&](const char* resource, std::int64_t count) {
    return eventually(
        [&] { return kube::quantityOf(current()->allocatable, resource).value() == count; });
  };
  const kube::NodePtr original = current();
  const std::vector<std::string> flags = {"--kubeconfig", plane().kubeconfig(),
                                          "--gpu-operator=fake"};

  Daemon first(flags);
  patch(plane(), "/api/v1/nodes/worker", R"({"metadata": {"labels": {
    "run.ai/simulated-gpu-node-pool": "big", "nvidia.com/mig.config": "all-balanced"}}})");
  EXPECT_TRUE(comesToHave("nvidia.com/mig-1g.5gb", 16));
  patch(plane(), "/api/v1/namespaces/fake/configmaps/topology", R"({"data": {"topology.yml":
    "nodePools: {big: {gpu: {profile: h100, overrides: {device_count: 1}}}}"}})");
  EXPECT_TRUE(comesToHave("nvidia.com/mig-1g.10gb", 2));
  EXPECT_TRUE(
      eventually([&] { return current()->meta.labels.get("nvidia.com/gpu.family") == "hopper"; }));
  EXPECT_EQ(first.stop(SIGTERM), 0);

  patch(plane(), "/api/v1/nodes/worker", R"({"metadata": {"labels": {
    "run.ai/simulated-gpu-node-pool": null, "nvidia.com/mig.config": null}}})");
  EXPECT_TRUE(comesToHave("nvidia.com/mig-1g.10gb", 2));
  const Daemon second(flags);
  EXPECT_TRUE(
      eventually([&] { return !current()->meta.annotations.contains("gpuscale/gpu-operator"); }));
  EXPECT_EQ(current()->meta.labels.entries(), original->meta.labels.entries());
  EXPECT_EQ(current()->capacity, original->capacity);
  EXPECT_EQ(current()->allocatable, original->allocatable);
}

}  // namespace
}  // namespace gpuscale::test
