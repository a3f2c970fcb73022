#include "test/support/autoscalers.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "kube/small_kinds.h"

namespace gpuscale::test {
namespace {

std::string program() {
  const char* path = std::getenv("CLUSTER_AUTOSCALER_BIN");
  return path == nullptr ? "" : path;
}

Command commandFor(const ControlPlane& plane, const std::string& cloudConfig,
                   const std::vector<std::string>& moreFlags) {
  Command command{quickFlagsAnd(moreFlags)};
  command.arguments.insert(
      command.arguments.begin(),
      {program(), "--cloud-provider=externalgrpc", "--kubeconfig=" + plane.kubeconfig(),
       "--cloud-config=" + cloudConfig, "--address=127.0.0.1:0", "--leader-elect=false"});
  return command;
}

}  // namespace

std::vector<std::string> quickFlagsAnd(std::vector<std::string> more) {
  for (const std::string_view flag :
       {"--scan-interval=1s", "--bypassed-scheduler-names=none", "--scale-down-delay-after-add=0s",
        "--scale-down-delay-after-failure=1s", "--unremovable-node-recheck-timeout=1s",
        "--node-delete-delay-after-taint=1s"}) {
    const std::string_view name = flag.substr(0, flag.find('=') + 1);
    if (std::ranges::none_of(more,
                             [&](const std::string& given) { return given.starts_with(name); }))
      more.emplace(more.begin(), flag);
  }
  return more;
}

std::vector<std::string> withAutoscalerFlags(std::vector<std::string> arguments,
                                             const std::vector<std::string>& flags) {
  for (const std::string& flag : flags) arguments.push_back("--autoscaler-flag=" + flag);
  return arguments;
}

std::vector<std::string> withOwnLoop(std::vector<std::string> serveArguments,
                                     const std::vector<std::string>& moreFlags) {
  serveArguments.emplace_back("--autoscale");
  return withAutoscalerFlags(std::move(serveArguments), quickFlagsAnd(moreFlags));
}

bool StockAutoscaler::isThere() {
  return !program().empty();
}

/// It has no --version, so this goes by the flags that 1.35 and 1.36 brought.
std::int64_t StockAutoscaler::minorVersion() {
  const Finished help = runToEnd({{program(), "--help"}});
  const std::string text = help.output + help.errors;
  if (text.find("--fastpath-binpacking-enabled") != std::string::npos) return 36;
  return text.find("--max-node-startup-time") != std::string::npos ? 35 : 34;
}

StockAutoscaler::StockAutoscaler(const ControlPlane& plane, const std::string& providerAddress,
                                 const std::vector<std::string>& moreFlags,
                                 const std::string& moreConfig)
    : process_(commandFor(
          plane, files_.write("cloud.yaml", "address: \"" + providerAddress + "\"\n" + moreConfig),
          moreFlags)) {}

StockAutoscaler::~StockAutoscaler() {
  if (testing::Test::HasFailure()) std::cerr << "The autoscaler's log:\n" << process_.errors();
}

std::string everRequested(ControlPlane& plane, const std::string& group) {
  for (const auto& map : plane.list<kube::ConfigMap>(kube::Kind::kConfigMap)) {
    if (map->meta.name == "gpuscale-" + group) return std::string(map->data.get("nextNumber"));
  }
  return "no record";
}

}  // namespace gpuscale::test
