#include "simulator/simulate.h"

#include <csignal>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/heap.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/report_options.h"
#include "cli/shared_options.h"
#include "simulator/live/live.h"
#include "simulator/study/runner.h"

namespace gpuscale::cli {
namespace {

using estimator::Policy;
using simulator::DocumentPtr;

struct SimulateArguments {
  std::vector<std::string> scenarios;
  DecisionOptions decisions;
  SeedOption seed;
  bool verbose = false;
  std::optional<std::string> explain;
  std::optional<std::string> baseline;
  bool noBaseline = false;
  bool compare = false;
  bool noSweep = false;
  std::optional<std::string> shard;
  std::optional<std::int64_t> jobs;
  ClusterOptions cluster;
  std::optional<std::string> listen;
  TlsOptions tls;
  std::optional<Duration> connectTimeout;
  bool insecure = false;
  bool autoscale = false;
  std::optional<std::string> ns;
  ReportOptions reports;

  [[nodiscard]] bool isLive() const { return cluster.kubeconfig || cluster.inCluster; }
};

void refuseIf(bool isWrong, const char* message) {
  if (isWrong) throw InputError(message);
}

void checkUsage(const SimulateArguments& given) {
  refuseIf(given.scenarios.size() > 1 && !given.compare, "several scenarios need --compare");
  refuseIf(given.baseline && given.noBaseline, "expected --baseline or --no-baseline, not both");
  const bool asksToServe = given.listen || given.tls.files() || given.insecure;
  refuseIf(!given.isLive() && (asksToServe || given.connectTimeout || given.autoscale || given.ns),
           "--listen, --tls-*, --insecure, --connect-timeout, --autoscale and --namespace are for "
           "a live run: give --kubeconfig");
  refuseIf(given.autoscale && asksToServe,
           "with --autoscale, nothing is served: leave out --listen, --tls-* and --insecure");
  given.reports.check();
}

simulator::Overrides overridesOf(const SimulateArguments& given) {
  simulator::Overrides overrides{.seed = given.seed.value,
                                 .autoscalerVersion = given.decisions.version,
                                 .autoscalerFlags = given.decisions.flags,
                                 .isLive = given.isLive()};
  if (!given.decisions.policy.empty())
    overrides.policy = estimator::policyNamed(given.decisions.policy);
  return overrides;
}

bool isPolicy(std::string_view name) {
  return nameOf(estimator::policyNamed(name)) == name;
}

/// With --compare, an argument that is no file may name policies: "best", "stock,best".
simulator::StudyPlan planComparison(const SimulateArguments& given, Warnings& warnings) {
  std::vector<DocumentPtr> scenarios;
  std::vector<Policy> policies;
  for (const std::string& argument : given.scenarios) {
    const std::vector<std::string> names = split(argument, ',');
    if (!names.empty() && std::ranges::all_of(names, isPolicy) &&
        !std::filesystem::exists(argument)) {
      std::ranges::transform(names, std::back_inserter(policies), estimator::policyNamed);
      continue;
    }
    scenarios.push_back(std::make_shared<Document>(readDocumentFile(argument, &warnings)));
    const Field root(*scenarios.back());
    if (root.isMap() && root["sweep"] && !given.noSweep)
      root["sweep"].warn("--compare leaves it out");
  }
  refuseIf(!policies.empty() && !given.decisions.policy.empty(),
           "expected policies to compare or --policy, not both");
  if (scenarios.size() == 1 && policies.empty() && given.decisions.policy.empty())
    policies = {Policy::kStock, Policy::kBest};
  return planComparison(scenarios, policies, overridesOf(given));
}

Exit runMany(const SimulateArguments& given, const simulator::StudyPlan& plan,
             const simulator::Judging& judging, ProgressBar& bar, Warnings& warnings) {
  refuseIf(
      given.isLive() || given.explain || given.verbose,
      "--kubeconfig, --explain and --verbose are for one run: give --no-sweep, and no --compare");
  simulator::StudyOptions options{.threads = given.jobs.value_or(0)};
  if (given.shard) options.shard = simulator::Shard::parse(*given.shard);
  options.progress = [&](std::int64_t done, std::int64_t total) {
    bar.show(static_cast<double>(done) / static_cast<double>(total),
             fmt::format("{} of {} runs", done, total));
  };
  const simulator::Study study = runStudy(plan, judging, options, warnings);
  bar.clear();
  return given.reports.deliver(study);
}

simulator::Telling tellingOf(const SimulateArguments& given, ProgressBar& bar) {
  simulator::Telling telling{.keepsTimeline = given.reports.html.has_value(),
                             .explain = given.explain};
  if (given.verbose) {
    telling.narrator = [](Duration at, const std::string& line) {
      fmt::print(stderr, "{:>12}  {}\n",
                 formatDuration(std::chrono::round<std::chrono::milliseconds>(at)),
                 printable(line));
    };
    return telling;
  }
  telling.progress = [&bar](Duration at, Duration span) {
    const std::string reached = formatDuration(std::chrono::floor<std::chrono::seconds>(at));
    if (at >= span) return bar.show(1, reached + ", winding down");
    bar.show(toSeconds(at) / toSeconds(span), reached);
  };
  return telling;
}

Exit runOne(const SimulateArguments& given, const Document& document,
            const simulator::Judging& judging, ProgressBar& bar, Warnings& warnings) {
  refuseIf(given.shard.has_value(), "--shard needs a scenario with a sweep, or --compare");
  simulator::Scenario scenario = decodeScenario(document, overridesOf(given), warnings);
  judging.prepare(scenario);
  simulator::Result result;
  if (const std::optional<kwok::ApiConfig> api = given.cluster.config()) {
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // Nothing must keep it from cleaning up.
    simulator::LiveOptions live{
        .api = *api, .insecure = given.insecure, .autoscales = given.autoscale};
    live.ns = given.ns.value_or(live.ns);
    live.listen = given.listen.value_or(live.listen);
    live.tls = given.tls.files();
    live.patience = given.connectTimeout.value_or(live.patience);
    live.telling = tellingOf(given, bar);
    result = playLive(scenario, live, warnings);
  } else {
    result = simulate(scenario, warnings, {tellingOf(given, bar)});
  }
  bar.clear();
  judging.judge(scenario, result, warnings);
  return given.reports.deliver(result);
}

Exit run(const SimulateArguments& given) {
  checkUsage(given);
  preferHugePages();
  ProgressBar bar;
  Warnings warnings([&bar, onward = warningsToStandardError()](const std::string& message) mutable {
    bar.clear();
    onward.add(message);
  });
  simulator::Judging judging{.skipsBaseline = given.noBaseline};
  if (given.baseline) judging.baselines.emplace(*given.baseline, warnings);
  if (given.compare) return runMany(given, planComparison(given, warnings), judging, bar, warnings);
  const auto document =
      std::make_shared<const Document>(readDocumentFile(given.scenarios.front(), &warnings));
  const auto sweep = given.noSweep ? std::nullopt : planSweep(document, overridesOf(given));
  return sweep ? runMany(given, *sweep, judging, bar, warnings)
               : runOne(given, *document, judging, bar, warnings);
}

void addLiveOptions(const Command& command, SimulateArguments& arguments) {
  arguments.cluster.addTo(command);
  command.option(
      {"--listen", "ADDR", "Live: where cluster-autoscaler calls (default 127.0.0.1:8086)"},
      arguments.listen);
  arguments.tls.addTo(command);
  command.flag("--insecure", "Live: allow an address beyond loopback without TLS",
               arguments.insecure);
  command.option({"--connect-timeout", "DURATION",
                  "Live: how long to wait for cluster-autoscaler (default 5m)"},
                 arguments.connectTimeout);
  command.flag("--autoscale", "Live: decide here, in place of cluster-autoscaler",
               arguments.autoscale);
  command.option(
      {"--namespace", "NAME", "Live: where the groups' sizes are stored (default kube-system)"},
      arguments.ns);
}

}  // namespace

void addSimulate(const Command& root) {
  const Command command =
      root.subcommand("simulate", "Play a scenario in virtual time, or on a live cluster",
                      "gpuscale simulate examples/scenario.yaml --report report.html");
  const auto arguments = std::make_shared<SimulateArguments>();
  command.option({"SCENARIO", "FILE", "The scenario. Options replace what it says", true},
                 arguments->scenarios);
  arguments->decisions.addTo(command, "");
  arguments->seed.addTo(command);
  arguments->reports.addTo(command);
  command.option({"--baseline", "RESULT", "An earlier result as JSON, for expectations to read"},
                 arguments->baseline);
  command.flag("--no-baseline", "Leave out the expectations that read the baseline",
               arguments->noBaseline);
  command.flag("-v,--verbose", "Tell each decision, on standard error", arguments->verbose);
  command.option({"--explain", "POD", "Tell the story of a pod, or of a workload's slowest"},
                 arguments->explain);
  command.flag("--compare", "Put the scenarios side by side, or one under both policies",
               arguments->compare);
  command.flag("--no-sweep", "Run the scenario once, without its sweep", arguments->noSweep);
  command.option({"--shard", "I/N", "Run one of N parts of the sweep; `merge` joins them"},
                 arguments->shard);
  command.option({"--jobs", "N", "How many runs at once (default: one for each core)"},
                 arguments->jobs, 1, 1024);
  addLiveOptions(command, *arguments);
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
