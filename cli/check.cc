#include "advisor/check/check.h"

#include "cli/shared_options.h"
#include "provider/groups/reader.h"

namespace gpuscale::cli {
namespace {

struct CheckArguments {
  std::string groups;
  FileOption files;
  AutoscalerOptions autoscaler;
  KubeVersionOption kube;
  OutputOption output;
};

Exit run(const CheckArguments& arguments) {
  Warnings warnings = warningsToStandardError();
  const advisor::CheckOptions options{
      arguments.autoscaler.version.value_or(autoscaler::kLatestVersion), arguments.kube.version(),
      arguments.autoscaler.flags};
  const provider::NodeGroups groups = provider::readNodeGroups(arguments.groups, warnings);
  const advisor::Findings findings =
      advisor::check(groups, arguments.files.read(warnings), options, warnings);
  arguments.output.print(findings);
  return findings.count(advisor::Severity::kTrap) == 0 ? Exit::kYes : Exit::kNo;
}

}  // namespace

void addCheck(const Command& root) {
  const Command command =
      root.subcommand("check", "Find the traps that cluster-autoscaler would fall into",
                      "gpuscale check -g examples/groups.yaml -f examples/train.yaml");
  const auto arguments = std::make_shared<CheckArguments>();
  command.option({"-g,--groups", "FILE", "The node groups", true}, arguments->groups);
  arguments->files.addTo(command, false);
  arguments->autoscaler.addTo(command);
  arguments->kube.addTo(command, "The cluster's release. By default the autoscaler's");
  arguments->output.addTo(command);
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
