#include <csignal>

#include "base/error.h"
#include "base/log.h"
#include "cli/shared_options.h"
#include "daemon/daemon.h"
#include "kwok/operator/gpu_operator.h"
#include "provider/groups/reader.h"

namespace gpuscale::cli {
namespace {

struct ServeArguments {
  std::optional<std::string> groups;
  daemon::Options options;
  ClusterOptions cluster;
  KubeletOption kubelet;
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
  Warnings warnings(log::warning);
  daemon::Options options = arguments.options;
  if (arguments.groups) options.groups = provider::readNodeGroups(*arguments.groups, warnings);
  options.expander = expanderOf(arguments);
  options.api = arguments.cluster.config();
  options.provider.kubelet = arguments.kubelet.mode();
  options.provider.primes = options.api && !arguments.noPriming;
  options.provider.uuids = gpu::NodeDevices::Uuids::kUnique;
  if (arguments.autoscale) {
    options.autoscale = arguments.decisions.settings(warnings);
  } else if (!arguments.decisions.flags.empty() || arguments.decisions.policy != "best") {
    warnings.add("--policy and --autoscaler-flag have no effect without --autoscale");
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
  command.option({"-g,--groups", "FILE", "The node groups"}, arguments->groups);
  command.option({"--listen", "ADDR", "Where to serve gRPC"}, options.listen);
  command.option({"--metrics-listen", "ADDR", "Where to serve DCGM metrics for the fake GPUs"},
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
  arguments->kubelet.addTo(command);
  command.flag("--no-priming", "Make no short-lived nodes to show cluster-autoscaler DRA devices",
               arguments->noPriming);
  command.optionalValue({"--gpu-operator", "[NAMESPACE]",
                         "Give fake GPUs to nodes that have fake-gpu-operator's labels"},
                        options.operatorNamespace, kwok::kDefaultOperatorNamespace);
  command.flag("--autoscale", "Decide here, in place of cluster-autoscaler", arguments->autoscale);
  arguments->decisions.addTo(command, "best");
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
