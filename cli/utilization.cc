#include "autoscaler/offline/survey.h"
#include "cli/shared_options.h"
#include "provider/groups/reader.h"

namespace gpuscale::cli {
namespace {

struct UtilizationArguments {
  FileOption files;
  std::optional<std::string> groups;
  DecisionOptions decisions;
  OutputOption output;
};

Exit run(const UtilizationArguments& arguments) {
  Warnings warnings = warningsToStandardError();
  const autoscaler::Settings settings = arguments.decisions.settings(warnings);
  std::optional<provider::NodeGroups> groups;
  if (arguments.groups) groups = provider::readNodeGroups(*arguments.groups, warnings);
  arguments.output.print(survey(groups, arguments.files.read(warnings), settings, warnings));
  return Exit::kYes;
}

}  // namespace

void addUtilization(const Command& root) {
  const Command command =
      root.subcommand("utilization", "Say how full each node of a dump is, and what keeps it",
                      "kubectl get nodes,pods,pdb,rs,ds,sts,jobs,resourceslices,resourceclaims -A "
                      "-o json | gpuscale utilization -f -");
  const auto arguments = std::make_shared<UtilizationArguments>();
  arguments->files.addTo(command);
  command.option({"-g,--groups", "FILE", "The node groups, for their minimums and thresholds"},
                 arguments->groups);
  arguments->decisions.addTo(command, "stock");
  arguments->output.addTo(command);
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
