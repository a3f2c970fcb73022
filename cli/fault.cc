#include <map>

#include <fmt/format.h>

#include "cli/shared_options.h"
#include "provider/grpc/fault_client.h"

namespace gpuscale::cli {
namespace {

struct FaultArguments {
  std::string server = "127.0.0.1:8086";
  TlsOptions tls;
  OutputOption output;
  std::string group;
  std::string kind;
  /// By their keys in a group file.
  std::map<std::string, std::optional<std::string>> settings;
  std::vector<std::string> rpcs;

  [[nodiscard]] provider::FaultClient client() const { return {server, tls.files()}; }

  [[nodiscard]] provider::Fault fault() const {
    Document given{"the fault", Value::map({{"kind", kind}})};
    for (const auto& [key, text] : settings) given.root.add(key, text);
    if (!rpcs.empty()) given.root.add("rpcs", Value::listOf(rpcs, std::identity()));
    return provider::decodeFault(Field(given));
  }

  /// Shows the group's faults as they now are.
  [[nodiscard]] Exit show() const {
    output.print(client().list(group));
    return Exit::kYes;
  }
};

}  // namespace

void addFault(const Command& root) {
  const std::string example = "gpuscale fault add a100 stockout --for 1h --capacity 2";
  const Command fault = root.subcommand("fault", "Switch the faults of a running daemon", example);
  const auto arguments = std::make_shared<FaultArguments>();
  const Command add = fault.subcommand("add", "Switch a fault on", example);
  const Command clear = fault.subcommand("clear", "Switch off every fault of one kind",
                                         "gpuscale fault clear a100 stockout");
  const Command list = fault.subcommand("list", "Show the faults", "gpuscale fault list a100");
  for (const Command& command : {add, clear}) {
    command.option({"GROUP", "NAME", "The node group", true}, arguments->group);
    command.option(
        {"KIND", "NAME", fmt::format("{}", fmt::join(provider::faultKindNames(), ", ")), true},
        arguments->kind);
  }
  list.option({"GROUP", "NAME", "The node group (default: all of them)"}, arguments->group);

  auto& settings = arguments->settings;
  add.option({"--from", "DURATION", "When it starts, from now"}, settings["from"]);
  add.option({"--for", "DURATION", "How long it lasts (default: until it is cleared)"},
             settings["for"]);
  add.option({"--probability", "SHARE", "The share of instances or calls that it hits (default 1)"},
             settings["probability"]);
  add.option({"--capacity", "N", "stockout, quota: the nodes that the group can have in all"},
             settings["capacity"]);
  add.option({"--delay", "DURATION",
              "rpcDelay: how late an answer is; preempt: how long a new node lives"},
             settings["delay"]);
  add.option({"--rpc", "NAME", "rpcDelay, rpcError: the call (default: the resizes). It repeats"},
             arguments->rpcs);

  for (const Command& command : {add, clear, list}) {
    command.option({"--server", "ADDR", "The daemon's --listen address"}, arguments->server);
    arguments->tls.addTo(command);
    arguments->output.addTo(command);
  }
  add.onRun([arguments] {
    arguments->client().add(arguments->group, arguments->fault());
    return arguments->show();
  });
  clear.onRun([arguments] {
    arguments->client().clear(arguments->group, arguments->fault().kind);
    return arguments->show();
  });
  list.onRun([arguments] { return arguments->show(); });
}

}  // namespace gpuscale::cli
