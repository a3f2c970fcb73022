// One daemon that must ride things out, and two that must take turns.

#include <csignal>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/text.h"
#include "test/support/control_plane.h"
#include "test/support/http.h"
#include "test/support/manifests.h"
#include "test/support/provider_client.h"

namespace gpuscale::test {
namespace {

std::vector<std::string> servingCards(const std::string& kubeconfig, TempDir& files,
                                      std::vector<std::string> more = {}) {
  const std::string groups = groupFile(
      "- {name: g, maxSize: 500, resources: {cpu: 1, memory: 1Gi}, gpu: {model: T4, count: 1, "
      "expose: dra}}");
  more.insert(more.end(), {"--kubeconfig", kubeconfig, "-g", files.write("groups.yaml", groups),
                           "--metrics-listen", "127.0.0.1:0"});
  return more;
}

/// Waits for so many nodes, each with its slice.
bool comesToHave(ControlPlane& plane, std::size_t nodes) {
  return eventually([&] {
    return plane.list<kube::Node>(kube::Kind::kNode).size() == nodes &&
           plane.list<kube::ResourceSlice>(kube::Kind::kResourceSlice).size() == nodes;
  });
}

std::string pageOf(const Daemon& daemon, const std::string& path) {
  return fetch("http://" + metricsAddressOf(daemon) + path);
}

using LiveResilience = Live;

TEST_F(LiveResilience, RidesOutAnApiServerThatDiesAndMendsWhatIsDeleted) {
  Daemon daemon(servingCards(plane().kubeconfig(), files()));
  ProviderClient client(daemon.address());
  client.increase("g", 3);
  ASSERT_TRUE(comesToHave(plane(), 3));

  // It sleeps through the changes, and the new server has forgotten where its watches were.
  daemon.signal(SIGSTOP);
  plane().request("DELETE", "/api/v1/nodes/g-0");
  plane().request("DELETE", "/apis/resource.k8s.io/v1/resourceslices/g-1-gpu.nvidia.com-00000");
  plane().crashApiServer();
  daemon.signal(SIGCONT);
  EXPECT_TRUE(comesToHave(plane(), 3));
  EXPECT_EQ(client.increase("g", 1), "");
  EXPECT_TRUE(comesToHave(plane(), 4));

  EXPECT_EQ(client.call(&Stub::Cleanup), "");
  EXPECT_EQ(daemon.stop(SIGTERM), 0);
  EXPECT_THAT(plane().list<kube::Node>(kube::Kind::kNode), SizeIs(4));
  EXPECT_THAT(daemon.log(),
              Not(HasSubstr(std::string(trim(readTextFile(plane().file("pki/admin.token")))))));
}

TEST_F(LiveResilience, NoCallChangesANodeThatIsNotOurs) {
  // It has all that marks one of ours, but the label.
  plane().create(node("g-0", "cpu: 1",
                      {"providerID: 'gpuscale://g/g-0'", "annotations: {gpuscale/node-group: g}"}));
  const Daemon daemon(servingCards(plane().kubeconfig(), files()));
  ProviderClient client(daemon.address());
  client.increase("g", 1);
  client.remove("g", 0);
  client.call(&Stub::NodeGroupDeleteNodes, "id: 'g' nodes {name: 'g-0'}");
  gpuscale({"fault", "add", "g", "gpuFailure", "--server", daemon.address()});
  ASSERT_TRUE(daemon.logs("GPU 0 of g-1 has failed"));
  gpuscale({"fault", "add", "g", "preempt", "--server", daemon.address()});
  EXPECT_TRUE(eventually([&] { return plane().list<kube::Node>(kube::Kind::kNode).size() == 1; }));
  EXPECT_THAT(plane().request("GET", "/api/v1/nodes/g-0"),
              Not(HasSubstr("\"manager\": \"gpuscale\"")));
}

TEST(LiveBusyServer, ResizesGoThroughAServerThatSaysTooManyRequests) {
  const auto plane = ControlPlane::start(
      {{"APISERVER_ARGS",
        "--enable-priority-and-fairness=false --max-mutating-requests-inflight=2"}});
  if (!plane) GTEST_SKIP() << kNoControlPlane;
  // The limit does not hold for the administrator.
  plane->request("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
                 "{metadata: {name: all}, roleRef: {kind: ClusterRole, name: cluster-admin}, "
                 "subjects: [{kind: ServiceAccount, name: default, namespace: default}]}");
  const Document grant = readDocument(
      plane->request("POST", "/api/v1/namespaces/default/serviceaccounts/default/token",
                     "spec: {}"),
      {"token"});
  const std::string admin = readTextFile(plane->kubeconfig());
  const std::string config = admin.substr(0, admin.find("token: ")) +
                             "token: " + at(grant.root, "status/token") +
                             admin.substr(admin.find("\ncontexts:"));
  TempDir files;
  const Daemon daemon(servingCards(files.write("kubeconfig", config), files));
  EXPECT_EQ(ProviderClient(daemon.address()).increase("g", 30), "");
  EXPECT_TRUE(comesToHave(*plane, 30));
  EXPECT_THAT(pageOf(daemon, "/metrics"),
              HasSubstr(R"(gpuscale_api_requests_total{code="429",method="POST"})"));
}

TEST_F(LiveResilience, OnlyTheLeaderServesAndWritesAndAnotherTakesOver) {
  const auto arguments = servingCards(plane().kubeconfig(), files(),
                                      {"--leader-elect", "--leader-elect-lease-duration=6s"});
  Daemon first(arguments);
  ASSERT_TRUE(first.logs("serving"));
  Daemon second(arguments);
  EXPECT_EQ(ProviderClient(first.address()).increase("g", 2), "");
  EXPECT_THAT(ProviderClient(second.address()).increase("g", 1), HasSubstr("not the leader"));
  EXPECT_EQ(pageOf(second, "/healthz") + pageOf(second, "/readyz"), "ok\n200not the leader\n503");
  ASSERT_TRUE(comesToHave(plane(), 2));
  EXPECT_THAT(pageOf(second, "/metrics"), AllOf(Not(HasSubstr("POST")), Not(HasSubstr("PATCH"))));

  // A leader that was only asleep must not bring back what the next one has deleted.
  first.signal(SIGSTOP);
  EXPECT_TRUE(second.logs("serving"));
  EXPECT_EQ(ProviderClient(second.address()).remove("g", 0), "");
  EXPECT_TRUE(comesToHave(plane(), 1));
  first.signal(SIGCONT);
  EXPECT_TRUE(first.logs("no longer leading"));
  EXPECT_THAT(plane().list<kube::Node>(kube::Kind::kNode), SizeIs(1));

  EXPECT_EQ(second.stop(SIGTERM), 0);
  EXPECT_THAT(
      plane().request("GET", "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/gpuscale"),
      Not(HasSubstr(fmt::format("_{}_", second.id()))));
  EXPECT_TRUE(
      eventually([&] { return ProviderClient(first.address()).targetOf("g") == "targetSize: 1"; }));
}

TEST_F(LiveResilience, TheNextLeaderTakesTheEditsThatTheLastTookAndRefusesThoseThatItRefused) {
  const auto edit = [&](const std::vector<std::string>& names) {
    std::string list;
    for (const std::string& name : names)
      list += fmt::format(
          "- {{name: {}, initialSize: 1, maxSize: 1, resources: {{cpu: 1, memory: 1Gi}}}}\n", name);
    return files().write("groups.yaml", groupFile(list));
  };
  const std::vector<std::string> arguments = {
      "--kubeconfig", plane().kubeconfig(), "-g",
      edit({"a"}),    "--leader-elect",     "--leader-elect-lease-duration=5s"};
  Daemon first(arguments);
  ASSERT_TRUE(first.logs("serving"));
  Daemon second(arguments);
  edit({"a", "b"});
  ASSERT_TRUE(first.logs("reloaded") && second.logs("are kept"));
  first.stop(SIGTERM);
  ASSERT_TRUE(second.logs("serving 2 node groups"));

  const Daemon third(arguments);
  edit({"a"});
  ASSERT_TRUE(second.logs("the group b can't be removed") && third.logs("are kept"));
  second.stop(SIGTERM);
  EXPECT_TRUE(third.logs("the group b can't be removed"));
  EXPECT_EQ(ProviderClient(third.address()).remove("b", 0), "");
  EXPECT_TRUE(third.logs("reloaded 1 node group"));
}

}  // namespace
}  // namespace gpuscale::test
