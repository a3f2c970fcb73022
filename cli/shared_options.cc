#include "cli/shared_options.h"

#include <cstdio>
#include <limits>

#include <fmt/format.h>

#include "base/document/field.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale::cli {

Warnings warningsToStandardError() {
  return Warnings(
      [](const std::string& message) { fmt::print(stderr, "warning: {}\n", printable(message)); });
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw SystemError("cannot write to standard output");
  }
}

void OutputOption::addTo(const Command& command, const std::string& usual) {
  format = usual;
  command.choice({"-o,--output", "FORMAT", "How to print the result"}, format, {usual, "json"});
}

void OutputOption::printObjects(const Value& objects) const {
  cli::print(format == "json" ? toJson(objects) : toYaml(objects));
}

void FileOption::addTo(const Command& command, bool isRequired) {
  command.option({"-f,--filename", "FILE", "Manifests or a dump: a file, a folder or -. It repeats",
                  isRequired},
                 paths);
}

kube::Manifests FileOption::read(Warnings& warnings) const {
  return kube::readManifests(std::vector<std::filesystem::path>(paths.begin(), paths.end()),
                             warnings);
}

void KubeVersionOption::addTo(const Command& command, const std::string& description) {
  command.option({"--kube-version", "VERSION", description}, text);
}

std::optional<kube::Version> KubeVersionOption::version() const {
  if (!text) return std::nullopt;
  const Document given{"--kube-version", *text};
  return Field(given).parsed(kube::Version::parse, "a version such as 1.36");
}

void AutoscalerOptions::addTo(const Command& command) {
  command.option(
      {"--autoscaler-version", "VERSION", "The release to model: 1.34, 1.35 or 1.36 (default)"},
      version);
  command.option({"--autoscaler-flag", "FLAG", "One of cluster-autoscaler's flags. It repeats"},
                 flags);
}

void DecisionOptions::addTo(const Command& command, const std::string& defaultPolicy) {
  policy = defaultPolicy;
  command.choice(
      {"--policy", "POLICY", "stock predicts cluster-autoscaler; best is gpuscale's own"}, policy,
      {"stock", "best"});
  AutoscalerOptions::addTo(command);
}

autoscaler::Settings DecisionOptions::settings(Warnings& warnings) const {
  autoscaler::Settings made = autoscaler::defaultsOf(version.value_or(autoscaler::kLatestVersion));
  made.planner.rules.policy = estimator::policyNamed(policy);
  applyFlags(flags, made, warnings);
  return made;
}

void SeedOption::addTo(const Command& command) {
  command.option({"--seed", "N", "Decides what is left to chance: ties, and whom a fault hits"},
                 value, 0, std::numeric_limits<std::int64_t>::max());
}

void ClusterOptions::addTo(const Command& command) {
  command.option({"--kubeconfig", "FILE", "Use the cluster of this file's current context"},
                 kubeconfig);
  command.flag("--in-cluster", "Use the cluster that this pod runs in", inCluster);
}

std::optional<kwok::ApiConfig> ClusterOptions::config() const {
  if (kubeconfig && inCluster) throw InputError("expected --kubeconfig or --in-cluster, not both");
  if (kubeconfig) return kwok::readKubeconfig(*kubeconfig);
  return inCluster ? std::optional(kwok::inClusterConfig()) : std::nullopt;
}

void TlsOptions::addTo(const Command& command) {
  command.option({"--tls-cert", "FILE", "For mutual TLS: this side's certificate, as PEM"},
                 certificate);
  command.option({"--tls-key", "FILE", "That certificate's private key"}, key);
  command.option({"--tls-ca", "FILE", "The authority that signs the other side's certificate"},
                 authority);
}

std::optional<provider::TlsFiles> TlsOptions::files() const {
  if (certificate && key && authority) return {{*certificate, *key, *authority}};
  if (!certificate && !key && !authority) return std::nullopt;
  throw InputError("mutual TLS needs all of --tls-cert, --tls-key and --tls-ca");
}

void KubeletOption::addTo(const Command& command) {
  command.choice(
      {"--kubelet", "WHO", "Who keeps nodes Ready and runs pods: `serve`, or a kwok controller"},
      name, {"builtin", "kwok"});
}

kwok::KubeletMode KubeletOption::mode() const {
  return name == "kwok" ? kwok::KubeletMode::kKwok : kwok::KubeletMode::kBuiltin;
}

}  // namespace gpuscale::cli
