#include "simulator/simulate.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cli/shared_options.h"

namespace gpuscale::cli {
namespace {

struct SimulateArguments {
  std::string scenario;
  DecisionOptions decisions;
  SeedOption seed;
  bool verbose = false;
  OutputOption output;
};

Exit run(const SimulateArguments& arguments) {
  Warnings warnings = warningsToStandardError();
  const DecisionOptions& decisions = arguments.decisions;
  simulator::Overrides overrides{.seed = arguments.seed.value,
                                 .autoscalerVersion = decisions.version,
                                 .autoscalerFlags = decisions.flags};
  if (!decisions.policy.empty()) overrides.policy = estimator::policyNamed(decisions.policy);
  simulator::SimulateOptions options;
  if (arguments.verbose) {
    options.narrator = [](Duration at, const std::string& line) {
      fmt::print(stderr, "{:>12}  {}\n", formatDuration(at), printable(line));
    };
  }
  arguments.output.print(
      simulate(readScenario(arguments.scenario, overrides, warnings), warnings, options));
  return Exit::kYes;
}

}  // namespace

void addSimulate(const Command& root) {
  const Command command = root.subcommand("simulate", "Play a scenario in virtual time",
                                          "gpuscale simulate examples/scenario.yaml --verbose");
  const auto arguments = std::make_shared<SimulateArguments>();
  command.option({"SCENARIO", "FILE", "The scenario. Options replace what it says", true},
                 arguments->scenario);
  arguments->decisions.addTo(command, "");
  arguments->seed.addTo(command);
  command.flag("-v,--verbose", "Tell each decision, on standard error", arguments->verbose);
  arguments->output.addTo(command);
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
