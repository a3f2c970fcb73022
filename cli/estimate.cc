#include "autoscaler/offline/estimate.h"

#include "cli/shared_options.h"
#include "provider/groups/reader.h"

namespace gpuscale::cli {
namespace {

struct EstimateArguments {
  std::string groups;
  FileOption files;
  DecisionOptions decisions;
  SeedOption seed;
  bool placements = false;
  OutputOption output;
};

Exit run(const EstimateArguments& arguments) {
  Warnings warnings = warningsToStandardError();
  const autoscaler::EstimateOptions options{
      arguments.decisions.settings(warnings),
      static_cast<std::uint64_t>(arguments.seed.value.value_or(1)), arguments.placements};
  const provider::NodeGroups groups = provider::readNodeGroups(arguments.groups, warnings);
  const autoscaler::Estimate answer =
      estimate(groups, arguments.files.read(warnings), options, warnings);
  arguments.output.print(answer);
  return answer.unplacedPods() == 0 ? Exit::kYes : Exit::kNo;
}

}  // namespace

void addEstimate(const Command& root) {
  const Command command =
      root.subcommand("estimate", "Say which nodes to buy for some workloads",
                      "gpuscale estimate -g examples/groups.yaml -f examples/train.yaml");
  const auto arguments = std::make_shared<EstimateArguments>();
  command.option({"-g,--groups", "FILE", "The node groups", true}, arguments->groups);
  arguments->files.addTo(command);
  arguments->decisions.addTo(command, "best");
  arguments->seed.addTo(command);
  command.flag("--placements", "List the node of each pod", arguments->placements);
  arguments->output.addTo(command);
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
