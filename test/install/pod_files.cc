#include "test/install/pod_files.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/document/reader.h"

namespace gpuscale::test {

PodFiles::PodFiles(ControlPlane& plane, std::string ns, Replacements addresses)
    : plane_(&plane), ns_(std::move(ns)), replacements_(std::move(addresses)) {}

void PodFiles::mount(const Field& volumes, const Field& mounts) {
  for (const Field& mount : mounts.items())
    replacements_.emplace_back(mount["mountPath"].string(), dir_.path() / mount["name"].string());
  for (const Field& volume : volumes.items()) write(volume, volume["name"].string());
}

void PodFiles::write(const Field& volume, const std::string& folder) {
  const Field secret = volume["secret"];
  const std::string name = secret ? "secrets/" + secret["secretName"].string()
                                  : "configmaps/" + volume["configMap"]["name"].string();
  const Document source = getFrom(*plane_, fmt::format("/api/v1/namespaces/{}/{}", ns_, name));
  std::filesystem::create_directories(dir_.path() / folder);
  for (const auto& [key, value] : Field(source)["data"].entries()) {
    std::string content = translate(value.string());
    if (secret) absl::Base64Unescape(value.string(), &content);
    dir_.write(fmt::format("{}/{}", folder, key), content);
  }
}

std::string PodFiles::translate(const std::string& text) const {
  return absl::StrReplaceAll(text, replacements_);
}

std::string PodFiles::kubeconfigOf(const std::string& account) {
  const Document answer = readDocument(
      plane_->request("POST",
                      fmt::format("/api/v1/namespaces/{}/serviceaccounts/{}/token", ns_, account),
                      "{apiVersion: authentication.k8s.io/v1, kind: TokenRequest}"),
      {"the token"});
  return dir_.write("kubeconfig", fmt::format(R"(apiVersion: v1
kind: Config
current-context: pod
contexts: [{{name: pod, context: {{cluster: pod, user: pod}}}}]
clusters: [{{name: pod, cluster: {{server: "{}", certificate-authority: "{}"}}}}]
users: [{{name: pod, user: {{token: "{}"}}}}]
)",
                                              plane_->server(), plane_->file("pki/ca.crt"),
                                              Field(answer)["status"]["token"].string()));
}

Document getFrom(ControlPlane& plane, const std::string& path) {
  return readDocument(plane.request("GET", path), {path});
}

}  // namespace gpuscale::test
