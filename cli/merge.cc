#include "cli/report_options.h"
#include "cli/shared_options.h"

namespace gpuscale::cli {
namespace {

struct MergeArguments {
  std::vector<std::string> shards;
  ReportOptions reports;
};

Exit run(const MergeArguments& arguments) {
  Warnings warnings = warningsToStandardError();
  arguments.reports.check();
  const std::vector<std::filesystem::path> paths(arguments.shards.begin(), arguments.shards.end());
  return arguments.reports.deliver(simulator::mergeShards(paths, warnings));
}

}  // namespace

void addMerge(const Command& root) {
  const Command command = root.subcommand("merge", "Join the results of a sweep's shards",
                                          "gpuscale merge shard-*.json --report sweep.html");
  const auto arguments = std::make_shared<MergeArguments>();
  command.option({"SHARD", "FILE", "What `simulate --shard I/N -o json` printed", true},
                 arguments->shards);
  arguments->reports.addTo(command);
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
