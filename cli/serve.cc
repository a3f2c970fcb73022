#include <csignal>

#include "base/error.h"
#include "base/log.h"
#include "cli/shared_options.h"
#include "daemon/daemon.h"
#include "kwok/leader_election.h"
#include "kwok/operator/gpu_operator.h"
#include "provider/groups/reader.h"

namespace gpuscale::cli {
namespace {

struct ServeArguments {
  std::optional<std::string> groups;
  daemon::Options options;
  ClusterOptions cluster;
  KubeletOption kubelet;
  TlsOptions tls;
  SeedOption seed;
  std::string logFormat = "text";
  bool leaderElect = false;
  std::optional<Duration> leaseDuration;
  std::optional<Duration> heartbeat;
  bool noPriming = false;
  bool autoscale = false;
  DecisionOptions decisions;
  std::optional<std::string> expanderListen;
  std::optional<std::string> expanderCert;
  std::optional<std::string> expanderKey;
};

std::optional<autoscaler::ExpanderEndpoint> expanderOf(const ServeArguments& given) {
  if (!given.expanderListen && !given.expanderCert && !given.expanderKey) return std::nullopt;
  if (!given.expanderListen)
    throw InputError("--expander-cert and --expander-key need --expander-listen");
  if (!given.expanderCert || !given.expanderKey) {
    throw InputError(
        "--expander-listen needs --expander-cert and --expander-key, since cluster-autoscaler "
        "calls an expander only over TLS");
  }
  return {{*given.expanderListen, *given.expanderCert, *given.expanderKey}};
}

Exit run(const ServeArguments& arguments) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // Losing the log's reader must not end it.
  if (arguments.logFormat == "json") log::useJson();
  Warnings warnings(log::warning);
  daemon::Options options = arguments.options;
  if (arguments.groups) options.groups = provider::readNodeGroups(*arguments.groups, warnings);
  options.groupFile = arguments.groups;
  options.tls = arguments.tls.files();
  options.expander = expanderOf(arguments);
  if (arguments.leaseDuration && !arguments.leaderElect)
    throw InputError("--leader-elect-lease-duration needs --leader-elect");
  if (arguments.leaderElect)
    options.leaderLease = arguments.leaseDuration.value_or(kwok::ElectionOptions().leaseDuration);
  options.heartbeat = arguments.heartbeat.value_or(options.heartbeat);
  options.provider.seed = arguments.seed.value.value_or(1);
  options.api = arguments.cluster.config();
  options.provider.kubelet = arguments.kubelet.mode();
  options.provider.primes = options.api && !arguments.noPriming;
  options.provider.uuids = gpu::NodeDevices::Uuids::kUnique;
  if (arguments.autoscale) {
    options.autoscale = arguments.decisions.settings(warnings);
  } else if (arguments.decisions.version || !arguments.decisions.flags.empty() ||
             arguments.decisions.policy != "best") {
    warnings.add(
        "--policy, --autoscaler-version and --autoscaler-flag have no effect without --autoscale");
  }
  daemon::serve(std::move(options), warnings);
  return Exit::kYes;
}

}  // namespace

void addServe(const Command& root) {
  const Command command = root.subcommand(
      "serve", "Run the daemon: cluster-autoscaler's externalgrpc provider",
      "gpuscale serve -g examples/groups.yaml --kubeconfig build/cluster/kubeconfig");
  const auto arguments = std::make_shared<ServeArguments>();
  daemon::Options& options = arguments->options;
  command.option({"-g,--groups", "FILE", "The node groups. Edits are followed"}, arguments->groups);
  command.option({"--listen", "ADDR", "Where to serve gRPC"}, options.listen);
  arguments->tls.addTo(command);
  command.option({"--metrics-listen", "ADDR", "Where to serve /metrics, /healthz and /readyz"},
                 options.metricsListen);
  command.option({"--expander-listen", "ADDR", "Where to serve cluster-autoscaler's gRPC expander"},
                 arguments->expanderListen);
  command.option({"--expander-cert", "FILE", "The expander's TLS certificate, as PEM"},
                 arguments->expanderCert);
  command.option({"--expander-key", "FILE", "That certificate's private key, as PEM"},
                 arguments->expanderKey);
  command.flag("--insecure",
               "Allow an address beyond loopback, though callers are not authenticated",
               options.insecure);
  arguments->cluster.addTo(command);
  command.option({"--namespace", "NAME", "Where the groups' sizes are stored"},
                 options.provider.ns);
  command.flag("--leader-elect", "Elect one of several replicas, through a Lease in that namespace",
               arguments->leaderElect);
  command.option({"--leader-elect-lease-duration", "DURATION",
                  "How long a silent leader is waited for (default 15s)"},
                 arguments->leaseDuration);
  arguments->kubelet.addTo(command);
  command.option(
      {"--heartbeat-interval", "DURATION", "How often each node's Lease is renewed (default 10s)"},
      arguments->heartbeat);
  command.flag("--no-priming", "Make no short-lived nodes to show cluster-autoscaler DRA devices",
               arguments->noPriming);
  command.optionalValue({"--gpu-operator", "[NAMESPACE]",
                         "Give fake GPUs to nodes that have fake-gpu-operator's labels"},
                        options.operatorNamespace, kwok::kDefaultOperatorNamespace);
  command.flag("--autoscale", "Decide here, in place of cluster-autoscaler", arguments->autoscale);
  arguments->decisions.addTo(command, "best");
  arguments->seed.addTo(command);
  command.choice({"--log-format", "FORMAT", "How to write the log"}, arguments->logFormat,
                 {"text", "json"});
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
