#include "test/support/control_plane.h"

#include <algorithm>
#include <cstdlib>

#include "base/document/reader.h"
#include "base/error.h"
#include "kube/codec/codec.h"
#include "kwok/api/rest_client.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

std::unique_ptr<ControlPlane> ControlPlane::start(
    const std::map<std::string, std::string>& environment) {
  if (runToEnd({{sourceFile("scripts/cluster"), "check"}}).status != 0) {
    EXPECT_EQ(std::getenv("CI"), nullptr) << kNoControlPlane;
    return nullptr;
  }
  auto plane = std::make_unique<ControlPlane>();
  const Finished up =
      runToEnd({{sourceFile("scripts/cluster"), "up", plane->dir_.path()}, environment});
  if (up.status != 0) throw SystemError("the control plane did not start:\n" + up.errors);
  plane->server_ = kwok::readKubeconfig(plane->kubeconfig()).server;
  return plane;
}

ControlPlane::~ControlPlane() {
  runToEnd({{sourceFile("scripts/cluster"), "down", dir_.path()}});
}

std::string ControlPlane::request(const std::string& method, const std::string& path,
                                  const std::string& body, const std::string& header) {
  Command curl{{"curl", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*",
                "--cacert", file("pki/ca.crt"), "--cert", file("pki/admin.crt"), "--key",
                file("pki/admin.key"), "--header", header, "--request", method, server_ + path},
               {},
               body};
  if (!body.empty()) curl.arguments.insert(curl.arguments.end(), {"--data-binary", "@-"});
  const Finished answer = runToEnd(curl);
  if (answer.status != 0)
    throw SystemError(method + ' ' + path + ": " + answer.errors + answer.output);
  return answer.output;
}

void ControlPlane::create(const std::string& yaml) {
  for (std::size_t start = 0; start < yaml.size();) {
    const std::size_t end = std::min(yaml.find("\n---", start), yaml.size() - 1) + 1;
    const std::string document = yaml.substr(start, end - start);
    const kube::ObjectPtr object = objectsOf(document).at(0);
    request("POST", kwok::RestClient::pathOf(object->kind, {object->meta.ns, ""}), document);
    start = end;
  }
}

std::vector<kube::ObjectPtr> ControlPlane::listObjects(kube::Kind kind) {
  const Document list =
      readDocument(request("GET", kwok::RestClient::pathOf(kind, {})), {"list.json"});
  return Field(list)["items"].each(
      [&](const Field& item) -> kube::ObjectPtr { return kube::decode(kind, item); });
}

std::int64_t ControlPlane::countRunningPods() {
  return std::ranges::count_if(list<kube::Pod>(kube::Kind::kPod), [](const kube::PodPtr& pod) {
    return pod->phase == kube::Phase::kRunning && pod->isReady() && !pod->meta.deleted;
  });
}

void ControlPlane::crashApiServer() {
  const Finished crash = runToEnd({{sourceFile("scripts/cluster"), "crash", dir_.path()}});
  if (crash.status != 0) throw SystemError("the API server did not come back:\n" + crash.errors);
}

void Live::SetUp() {
  plane_ = ControlPlane::start();
  if (!plane_) GTEST_SKIP() << kNoControlPlane;
}

}  // namespace gpuscale::test
