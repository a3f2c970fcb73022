#include "kwok/api/kubeconfig.h"

#include <cstdlib>

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/document/writer.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale::kwok {
namespace {

/// `<section>s: [{name: ..., <section>: {...}}]`, looked up by the name that `reference` holds.
Field entryNamed(const Field& root, const std::string& section, const Field& reference) {
  const std::string name = reference.required("the name of a " + section).string();
  for (const Field& entry : root[section + 's'].items()) {
    if (entry["name"].string() == name) return entry[section];
  }
  reference.fail(fmt::format("{} is not among the file's {}s", quote(name), section));
}

/// From `<key>-data`, in base64, or else from the file that `<key>` names.
std::string readPem(const Field& owner, const std::string& key) {
  if (const Field data = owner[key + "-data"]; data.hasContent()) {
    std::string pem;
    if (!absl::Base64Unescape(data.string(), &pem)) data.fail("expected base64");
    return pem;
  }
  if (!owner[key].hasContent()) return "";
  return readTextFile(relativeTo(owner.source(), owner[key].string()));
}

Command readExecPlugin(const Field& exec, const ApiConfig& config) {
  if (exec["interactiveMode"].stringOr("") == "Always") {
    exec["interactiveMode"].fail("a plugin that needs a terminal is not supported");
  }
  std::string program = exec["command"].string();
  if (program.find('/') != std::string::npos) program = relativeTo(exec.source(), program);
  Command command{.arguments = exec["args"].strings()};
  command.arguments.insert(command.arguments.begin(), program);
  for (const Field& variable : exec["env"].items()) {
    command.environment[variable["name"].string()] = variable["value"].stringOr("");
  }
  Value spec = Value::map({{"interactive", false}});
  if (exec["provideClusterInfo"].booleanOr(false)) {
    spec.add("cluster", Value::map({{"server", config.server},
                                    {"tls-server-name", config.tlsServerName},
                                    {"insecure-skip-tls-verify", config.skipTlsVerify},
                                    {"certificate-authority-data",
                                     absl::Base64Escape(config.certificateAuthority)}})
                            .withoutEmpty());
  }
  command.environment["KUBERNETES_EXEC_INFO"] = toCompactJson(Value::map(
      {{"apiVersion", exec["apiVersion"].string()}, {"kind", "ExecCredential"}, {"spec", spec}}));
  return command;
}

void readUser(const Field& user, ApiConfig& config) {
  for (const char* key : {"auth-provider", "username", "as", "as-uid", "as-groups"}) {
    if (!user[key].hasContent()) continue;
    user[key].fail("is not supported; expected a token, a client certificate or an exec plugin");
  }
  config.identity = {std::string(trim(user["token"].stringOr(""))),
                     readPem(user, "client-certificate"), readPem(user, "client-key")};
  if (config.identity.certificate.empty() != config.identity.key.empty()) {
    user.fail("expected both a client certificate and its key, or neither");
  }
  if (user["tokenFile"].hasContent()) {
    config.tokenFile = relativeTo(user.source(), user["tokenFile"].string());
  }
  if (const Field exec = user["exec"]) config.execPlugin = readExecPlugin(exec, config);
}

}  // namespace

ApiConfig readKubeconfig(const std::filesystem::path& path) {
  const Document document = readDocumentFile(path, nullptr);
  const Field root(document);
  // Said without quoting the content, which may be a credential.
  if (!root.isMap()) root.fail("expected a kubeconfig, with clusters, users and contexts");
  const Field context = entryNamed(root, "context", root["current-context"]);
  const Field cluster = entryNamed(root, "cluster", context["cluster"]);
  ApiConfig config{.server = std::string(trim(cluster["server"].required("a URL").string())),
                   .certificateAuthority = readPem(cluster, "certificate-authority"),
                   .tlsServerName = cluster["tls-server-name"].stringOr(""),
                   .skipTlsVerify = cluster["insecure-skip-tls-verify"].booleanOr(false),
                   .proxyUrl = cluster["proxy-url"].stringOr("")};
  if (config.server.find('@') != std::string::npos)
    cluster["server"].fail("expected a URL with no user name or password");
  if (!config.server.starts_with("https://") && !config.server.starts_with("http://")) {
    cluster["server"].failExpecting("a URL that starts with https://");
  }
  while (config.server.ends_with('/')) config.server.pop_back();
  if (context["user"].hasContent()) readUser(entryNamed(root, "user", context["user"]), config);
  return config;
}

ApiConfig inClusterConfig(const std::filesystem::path& secrets) {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (host == nullptr || port == nullptr) {
    throw InputError(
        "--in-cluster: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set; outside a "
        "pod, use --kubeconfig");
  }
  const bool isIpv6 = std::string_view(host).find(':') != std::string_view::npos;
  return {.server = isIpv6 ? fmt::format("https://[{}]:{}", host, port)
                           : fmt::format("https://{}:{}", host, port),
          .certificateAuthority = readTextFile(secrets / "ca.crt"),
          .tokenFile = secrets / "token"};
}

}  // namespace gpuscale::kwok
