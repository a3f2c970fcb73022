#include "test/install/permissions.h"

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/text.h"
#include "test/install/pod_files.h"

namespace gpuscale::test {
namespace {

std::string permissionTo(const std::string& verb, const std::string& resource,
                         const std::string& group, const std::string& ns) {
  return fmt::format("{} {}{}{}", verb, resource, group.empty() ? "" : '.' + group,
                     ns.empty() ? "" : " in " + ns);
}

void addGrants(const Field& role, std::set<std::string>& grants) {
  for (const Field& rule : role["rules"].items()) {
    for (const std::string& resource : rule["resources"].strings()) {
      for (const std::string& verb : rule["verbs"].strings()) {
        grants.insert(permissionTo(verb, resource, rule["apiGroups"].strings().at(0),
                                   role["metadata"]["namespace"].stringOr("")));
      }
    }
  }
}

}  // namespace

Permissions::Permissions() {
  dir_.write("policy.yaml", R"(apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata, users: ["system:serviceaccount:gpuscale:gpuscale"]}]
)");
}

std::map<std::string, std::string> Permissions::environment() const {
  return {
      {"APISERVER_ARGS", fmt::format("--audit-policy-file={0}/policy.yaml --audit-log-path={0}/log",
                                     dir_.path().string())}};
}

std::set<std::string> Permissions::unused(ControlPlane& plane) const {
  std::set<std::string> grants;
  for (const char* kind : {"clusterroles", "roles"}) {
    const Document roles =
        getFrom(plane, fmt::format("/apis/rbac.authorization.k8s.io/v1/{}"
                                   "?labelSelector=app.kubernetes.io/name=gpuscale",
                                   kind));
    for (const Field& role : Field(roles)["items"].items()) addGrants(role, grants);
  }
  EXPECT_THAT(grants, Contains("create nodes"));
  for (const std::string& request : requests(false)) {
    grants.erase(request);
    grants.erase(request.substr(0, request.find(" in ")));
  }
  return grants;
}

std::set<std::string> Permissions::requests(bool onlyRefused) const {
  std::string log = readTextFile(dir_.path() / "log");
  log.resize(log.rfind('\n') + 1);  // A line may be half written.
  std::set<std::string> requests;
  for (const std::string& line : split(log, '\n')) {
    const Document document = readDocument(line, {"the audit log"});
    const Field event(document);
    if (onlyRefused && event["responseStatus"]["code"].integerOr(0) != 403) continue;
    const Field object = event["objectRef"];
    std::string resource = object["resource"].stringOr(event["requestURI"].string());
    if (object["subresource"]) resource += '/' + object["subresource"].string();
    requests.insert(permissionTo(event["verb"].string(), resource, object["apiGroup"].stringOr(""),
                                 object["namespace"].stringOr("")));
  }
  return requests;
}

}  // namespace gpuscale::test
