#include <cstdlib>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/document/writer.h"
#include "base/text.h"
#include "kube/codec/codec.h"
#include "test/kwok/connection.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;
using kwok::Cluster;
using Code = kwok::Status::Code;

std::string kubeconfig(const std::string& cluster, const std::string& user) {
  return fmt::format(
      "current-context: c\n"
      "contexts: [{{name: other, context: {{cluster: none}}}}, {{name: c, context: {{cluster: k, "
      "user: u}}}}]\n"
      "clusters: [{{name: k, cluster: {{{}}}}}]\nusers: [{{name: u, user: {{{}}}}}]\n",
      cluster, user);
}

TEST(Kubeconfig, WhatCannotWorkIsRefusedByNameWithoutShowingSecrets) {
  TempDir dir;
  const auto problemIn = [&](const std::string& text) {
    return errorOf([&] { kwok::readKubeconfig(dir.write("config", text)); });
  };
  const std::string server = "server: 'https://127.0.0.1:1'";
  EXPECT_THAT(problemIn(kubeconfig(server, "auth-provider: {name: gcp}")),
              HasSubstr("user.auth-provider: is not supported"));
  EXPECT_THAT(problemIn(kubeconfig(server, "client-key-data: c2VjcmV0")),
              HasSubstr("both a client certificate and its key"));
  EXPECT_THAT(problemIn(kubeconfig(server, "client-key-data: secret!")),
              AllOf(HasSubstr("base64"), Not(HasSubstr("secret"))));
  EXPECT_THAT(problemIn(kubeconfig("server: localhost", "")),
              HasSubstr("config:3: clusters[0].cluster.server"));
  EXPECT_THAT(problemIn(kubeconfig("server: 'ftp://me:secret@127.0.0.1'", "")),
              AllOf(HasSubstr("no user name or password"), Not(HasSubstr("secret"))));
  EXPECT_THAT(problemIn("current-context: lost"),
              HasSubstr("\"lost\" is not among the file's contexts"));
  EXPECT_THAT(problemIn("a-secret-token"),
              AllOf(HasSubstr("expected a kubeconfig"), Not(HasSubstr("secret"))));
}

class LiveApi : public Live {
 protected:
  /// A connection as `user`, with more fields for the cluster.
  kwok::ApiConfig configFor(const std::string& user,
                            const std::string& cluster = "certificate-authority: ca.crt") {
    files().write("ca.crt", readTextFile(plane().file("pki/ca.crt")));
    return kwok::readKubeconfig(files().write(
        "config", kubeconfig(fmt::format("server: '{}', {}", plane().server(), cluster), user)));
  }

  std::string token() { return std::string(trim(readTextFile(plane().file("pki/admin.token")))); }

  static kwok::Status probe(Connection& cluster) {
    return cluster.call(&Cluster::get, Kind::kNode, kube::Key{"", "none"})
        .status.ignoringNotFound();
  }

  static kwok::Status probe(const kwok::ApiConfig& config) {
    Connection cluster(config);
    return probe(cluster);
  }

  /// The user whose plugin is this shell script.
  std::string withPlugin(const std::string& script) {
    std::filesystem::permissions(files().write("plugin", "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
    return "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, args: ['" +
           token() + "'], env: [{name: GREETING, value: hello}]}";
  }
};

TEST_F(LiveApi, SignsInByEveryMeansAndChecksTheServer) {
  const std::string byToken = "token: '" + token() + "'";
  EXPECT_EQ(probe(configFor(byToken)).message, "");
  EXPECT_EQ(probe(configFor("token: wrong")).code, Code::kDenied);
  EXPECT_EQ(
      probe(configFor(fmt::format("client-certificate: {}, client-key: {}",
                                  plane().file("pki/admin.crt"), plane().file("pki/admin.key"))))
          .message,
      "");
  EXPECT_EQ(probe(configFor(withPlugin(R"sh(
    case $GREETING$KUBERNETES_EXEC_INFO in hello*ExecCredential*) ;; *) exit 1 ;; esac
    echo "{\"status\": {\"token\": \"$1\"}}")sh")))
                .message,
            "");
  EXPECT_THAT(probe(configFor(withPlugin("echo log in first >&2; exit 7"))).message,
              HasSubstr("status 7: log in first"));
  EXPECT_THAT(probe(configFor(withPlugin("echo $1"))).message,
              AllOf(HasSubstr("ExecCredential"), Not(HasSubstr(token()))));

  EXPECT_THAT(probe(configFor(byToken, "proxy-url: ''")).message, HasSubstr("certificate"));
  EXPECT_EQ(probe(configFor(byToken, "insecure-skip-tls-verify: true")).message, "");
  EXPECT_EQ(probe(configFor(byToken, "certificate-authority: ca.crt, tls-server-name: localhost"))
                .message,
            "");
  EXPECT_THAT(
      probe(configFor(byToken, "certificate-authority: ca.crt, tls-server-name: wrong.test"))
          .message,
      HasSubstr("wrong.test"));
}

TEST_F(LiveApi, InAPodItFollowsARotatedToken) {
  files().write("ca.crt", readTextFile(plane().file("pki/ca.crt")));
  files().write("token", "expired\n");
  setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1", 1);
  setenv("KUBERNETES_SERVICE_PORT",
         plane().server().substr(plane().server().rfind(':') + 1).c_str(), 1);
  Connection cluster(kwok::inClusterConfig(files().path()));
  EXPECT_EQ(probe(cluster).code, Code::kDenied);
  files().write("token", token() + '\n');
  EXPECT_EQ(probe(cluster).message, "");
}

TEST_F(LiveApi, AnUpdateKeepsTheFieldsThatAreNotHeld) {
  plane().create(
      node("node", kGpuNode, {"podCIDR: 10.1.0.0/24", "finalizers: [example.com/keep]"}));
  Connection cluster(kwok::readKubeconfig(plane().kubeconfig()));
  // The controllers write to a new node too.
  ASSERT_TRUE(eventually([&] {
    const auto current = kube::as<kube::Node>(
        cluster.call(&Cluster::get, Kind::kNode, kube::Key{"", "node"}).object);
    const auto cordoned = kube::copyOf(*current);
    cordoned->unschedulable = true;
    return cluster.call(&Cluster::update, current, cordoned, Cluster::Part::kMetadataAndSpec)
        .status.ok();
  }));
  EXPECT_THAT(plane().request("GET", "/api/v1/nodes/node"),
              AllOf(HasSubstr("10.1.0.0/24"), HasSubstr("example.com/keep"),
                    HasSubstr("\"unschedulable\": true")));
}

TEST_F(LiveApi, ANodeReadsTheSameFromAWatchOrAGetInProtobufAsFromAListInJson) {
  Connection cluster(kwok::readKubeconfig(plane().kubeconfig()));
  cluster->watch(Kind::kNode, [](const auto&, const auto&) {});
  cluster.call(&Cluster::whenSynced);
  plane().create(node("node", kGpuNode,
                      {"providerID: 'x://y', unschedulable: true, taints: [{key: k, value: v, "
                       "effect: NoExecute, timeAdded: '2026-01-02T03:04:05Z'}]",
                       "finalizers: [example.com/keep], labels: {a: b}, annotations: {c: é, "
                       "kubectl.kubernetes.io/last-applied-configuration: '{}'}, "
                       "ownerReferences: [{apiVersion: example.com/v1, kind: Rack, name: r, uid: "
                       "u, controller: true}]"}));
  plane().request(
      "PATCH", "/api/v1/nodes/node/status",
      R"({"status": {"phase": "Running", "nodeInfo": {"kubeletVersion": "v1", "architecture": "arm64", "operatingSystem": "linux"},
                      "conditions": [{"type": "Ready", "status": "True", "reason": "R", "message": "m", "lastHeartbeatTime": "2036-01-01T00:00:00Z"}]}})",
      "Content-Type: application/merge-patch+json");
  plane().request("DELETE", "/api/v1/nodes/node");
  const auto textOf = [](const kube::ObjectPtr& object) {
    return object ? toJson(kube::encode(*object)) : "";
  };
  // The controllers write to a new node too.
  EXPECT_TRUE(cluster.runUntil([&] {
    const std::string listed = textOf(plane().list<kube::Node>(Kind::kNode).at(0));
    return textOf(cluster.call(&Cluster::get, Kind::kNode, kube::Key{"", "node"}).object) ==
               listed &&
           textOf(cluster->cached(Kind::kNode, {"", "node"})) == listed;
  }));
  const kwok::Status taken =
      cluster.call(&Cluster::create, parse<kube::Node>(node("node", ""))).status;
  EXPECT_EQ(taken.code, Code::kAlreadyExists);
  EXPECT_THAT(taken.message, HasSubstr("nodes \"node\" already exists"));
}

TEST_F(LiveApi, AWatchThatIsNotAllowedSaysSo) {
  Connection cluster(configFor(""));
  cluster->watch(Kind::kNode, [](const auto&, const auto&) {});
  const kwok::Status status = cluster.call(&Cluster::whenSynced).status;
  EXPECT_EQ(status.code, Code::kDenied);
  EXPECT_THAT(status.message, HasSubstr("cannot list resource \"nodes\""));
}

}  // namespace
}  // namespace gpuscale::test
