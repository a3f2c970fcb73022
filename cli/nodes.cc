#include <fmt/format.h>

#include "base/error.h"
#include "cli/shared_options.h"
#include "kube/codec/codec.h"
#include "kwok/api/api_cluster.h"
#include "kwok/loose_nodes.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::cli {
namespace {

struct NodesArguments {
  std::optional<std::int64_t> count;
  std::string cpu = "32";
  std::string memory = "256Gi";
  std::vector<std::string> extended;
  std::string namePrefix = kwok::LooseNodes().namePrefix;
  bool noKwokTaint = false;
  KubeletOption kubelet;
  std::vector<std::string> names;
  ClusterOptions cluster;
  OutputOption output;
};

using Change = std::function<void(kwok::Clock&, kwok::Cluster&, kwok::NodesDone)>;

/// Makes one change to a real cluster. Prints the nodes that it reached, even if it then failed.
Exit apply(const kwok::ApiConfig& api, const OutputOption& output, const char* verb,
           const Change& change) {
  kwok::RealClock clock;
  const std::unique_ptr<kwok::Cluster> cluster = kwok::connectToApiServer(clock, api, nullptr);
  kwok::Status outcome;
  change(clock, *cluster, [&](const kwok::Status& status, const std::vector<kube::NodePtr>& nodes) {
    outcome = status;
    clock.stop();
    if (output.format == "json") return output.printObjects(kube::encodeList(nodes));
    for (const kube::NodePtr& node : nodes)
      print(fmt::format("node/{} {}\n", node->meta.name, verb));
  });
  clock.run();
  if (outcome.code == kwok::Status::Code::kInvalid) throw InputError(outcome.message);
  if (!outcome.ok()) throw SystemError(outcome.message);
  return Exit::kYes;
}

Exit runCreate(const NodesArguments& arguments) {
  Warnings warnings = warningsToStandardError();
  const kwok::LooseNodes wanted{
      arguments.count.value_or(1),
      arguments.namePrefix,
      kwok::parseHardware(arguments.cpu, arguments.memory, arguments.extended, warnings),
      {.kwokTaint = !arguments.noKwokTaint, .kubelet = arguments.kubelet.mode()}};
  kwok::checkNamePrefix(wanted.namePrefix, "--name-prefix");
  if (const std::optional<kwok::ApiConfig> api = arguments.cluster.config()) {
    return apply(*api, arguments.output, "created", [&](auto& clock, auto& cluster, auto done) {
      createLooseNodes(clock, cluster, wanted, std::move(done));
    });
  }
  arguments.output.printObjects(kube::encodeList(makeLooseNodes(wanted, {}, Time())));
  return Exit::kYes;
}

Exit runDelete(const NodesArguments& arguments) {
  const std::optional<kwok::ApiConfig> api = arguments.cluster.config();
  if (!api) throw InputError("nodes delete needs a cluster: give --kubeconfig or --in-cluster");
  return apply(*api, arguments.output, "deleted", [&](auto& /*clock*/, auto& cluster, auto done) {
    deleteLooseNodes(cluster, {arguments.names.begin(), arguments.names.end()}, std::move(done));
  });
}

}  // namespace

void addNodes(const Command& root) {
  const std::string example = "gpuscale nodes create -n 10 -c 4 -m 8Gi -e nvidia.com/gpu=4";
  const Command nodes =
      root.subcommand("nodes", "Make and delete fake nodes that belong to no group", example);
  const auto arguments = std::make_shared<NodesArguments>();

  const Command create =
      nodes.subcommand("create", "Make nodes; with no cluster, print them", example);
  create.option({"-n,--count", "N", "How many (default 1)"}, arguments->count, 0,
                provider::kMaxGroupSize);
  create.option({"-c,--cpu", "QUANTITY", "Each node's cpu"}, arguments->cpu);
  create.option({"-m,--memory", "QUANTITY", "Each node's memory"}, arguments->memory);
  create.option({"-e,--extended", "NAME=N,...", "Its other resources. It repeats"},
                arguments->extended);
  create.option({"--name-prefix", "TEXT", "The nodes are named PREFIX-0, PREFIX-1 and so on"},
                arguments->namePrefix);
  create.flag("--no-kwok-taint", "Leave out the taint that keeps real pods off",
              arguments->noKwokTaint);
  arguments->kubelet.addTo(create);
  create.onRun([arguments] { return runCreate(*arguments); });

  const Command remove =
      nodes.subcommand("delete", "Delete nodes that `nodes create` made",
                       "gpuscale nodes delete --kubeconfig build/cluster/kubeconfig");
  remove.option({"NAME", "NODE", "Which ones (default: all of them)"}, arguments->names);
  remove.onRun([arguments] { return runDelete(*arguments); });
  for (const Command& command : {create, remove}) {
    arguments->cluster.addTo(command);
    arguments->output.addTo(command, "yaml");
  }
}

}  // namespace gpuscale::cli
