#include "test/cli/workspace.h"

namespace gpuscale::test {
namespace {

using Studies = Workspace;

constexpr const char* kSweep =
    R"(- {apply: train.yaml, arrivals: {perHour: 2, for: 6h}, runFor: 10m}
duration: 8h
sweep:
  flags: {--scale-down-unneeded-time: [1m, 2h], new-pod-scale-up-delay: [0s, 5m]}
  seeds: [1, 2]
expect: [waitSeconds.p95 < 300]
)";

TEST_F(Studies, ASweepRunsItsMatrixAlikeOnAnyNumberOfThreads) {
  const Finished run = simulate(scenario(kSweep), {"-o", "json", "--jobs", "3"});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(simulate(scenario(kSweep), {"-o", "json", "--jobs", "1"}).output, run.output);
  const Value sweep = outputOf(run);
  EXPECT_EQ(at(sweep, "totalRuns"), "8");
  EXPECT_EQ(at(sweep, "runs/5/name"),
            "scale-down-unneeded-time=2h new-pod-scale-up-delay=0s seed=2");
  const Finished alone =
      simulate(scenario(kSweep), {"-o", "json", "--no-sweep", "--seed", "2",
                                  "--autoscaler-flag=--scale-down-unneeded-time=2h"});
  EXPECT_EQ(at(sweep, "runs/5/result"), at(outputOf(alone), ""));

  const auto cost = [&](const std::string& path) { return std::stod(at(sweep, path)); };
  EXPECT_NEAR(cost("variants/2/cost/mean"),
              (cost("runs/4/result/cost") + cost("runs/5/result/cost")) / 2, 1e-5);
  EXPECT_EQ(at(sweep, "variants/0/passed"), "true");
  EXPECT_EQ(at(sweep, "variants/1/passed"), "false");
  // Keeping nodes costs more than either that lets them go, and the delay only adds to its wait.
  EXPECT_EQ(at(sweep, "variants/0/onFrontier"), "true");
  EXPECT_EQ(at(sweep, "variants/3/onFrontier"), "false");
  EXPECT_THAT(simulate(scenario(kSweep)).output,
              AllOf(HasSubstr("FRONTIER"), HasSubstr("Wait p95   ")));
  EXPECT_EQ(at(outputOf(simulate(scenario(kSweep), {"-o", "json", "--seed", "7"})), "totalRuns"),
            "4");
}

TEST_F(Studies, ShardsMergeIntoTheWholeCountedFromZeroOrFromOne) {
  const std::string path = scenario(kSweep);
  const auto shard = [&](const std::string& which, const std::string& seedless = "--no-baseline") {
    return dir.write(which.substr(0, 1) + seedless,
                     simulate(path, {"-o", "json", "--shard", which, seedless}).output);
  };
  const std::string whole = simulate(path, {"-o", "json"}).output;
  const std::vector<std::string> parts = {shard("0/3"), shard("1/3"), shard("2/3"), shard("3/3")};
  const Finished merged = gpuscale({"merge", parts[2], parts[0], parts[1], "-o", "json"});
  EXPECT_EQ(merged.output, whole);
  EXPECT_EQ(merged.status, 1);
  EXPECT_EQ(gpuscale({"merge", parts[1], parts[2], parts[3], "-o", "json"}).output, whole);

  EXPECT_THAT(gpuscale({"merge", parts[0], parts[1]}).errors,
              HasSubstr("hold 6 of 8 runs; a shard is missing"));
  EXPECT_THAT(gpuscale({"merge", parts[0], parts[3]}).errors, HasSubstr(" too"));
  EXPECT_THAT(gpuscale({"merge", parts[0], parts[1], shard("2/3", "--policy=best")}).errors,
              HasSubstr("of other options"));
  EXPECT_EQ(simulate(path, {"--shard", "9/10"}).status, 0);  // It has no run.
}

TEST_F(Studies, EachRunMeetsTheBaselineOfItsName) {
  const std::string path = scenario(
      "sweep: {flags: {scale-down-unneeded-time: [1m, 1h]}}\nexpect: [cost == baseline.cost]");
  simulate(path, {"--no-baseline", "--json", pathOf("main.json")});
  EXPECT_THAT(simulate(path, {"--baseline", pathOf("main.json")}).output,
              HasSubstr("PASS: 2 of 2"));
  EXPECT_THAT(simulate(path, {"--baseline", pathOf("main.json"), "--no-sweep"}).errors,
              HasSubstr("not of several"));
}

TEST_F(Studies, ShardsMergeOnlyIfTheyMetTheSameBaseline) {
  const std::string path =
      scenario("sweep: {seeds: [1, 2]}\nduration: 2h\nexpect: [cost <= baseline.cost]");
  const auto saved = [&](const std::string& name, std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--json", pathOf(name)});
    simulate(path, arguments);
    return pathOf(name);
  };
  const std::string main = saved("main.json", {"--no-baseline"});
  const std::string copy = dir.write("copy.json", contentOf("main.json"));
  const std::string other =
      saved("other.json", {"--no-baseline", "--autoscaler-flag=--scale-down-enabled=false"});
  const std::string first = saved("1.json", {"--shard=1/2", "--baseline=" + main});
  const auto mergedWith = [&](const std::string& option) {
    return gpuscale({"merge", first, saved("2.json", {"--shard=2/2", option})});
  };
  EXPECT_THAT(mergedWith("--baseline=" + copy).output, HasSubstr("PASS: 2 of 2"));
  EXPECT_THAT(mergedWith("--baseline=" + other).errors, HasSubstr("of other options or files"));
  EXPECT_THAT(mergedWith("--no-baseline").errors, HasSubstr("of other options or files"));
}

TEST_F(Studies, ACompareSetsPoliciesOrFilesSideBySideOverOneSpan) {
  const std::string plain = scenario("");
  const Value policies = outputOf(simulate(plain, {"--compare", "-o", "json"}));
  EXPECT_EQ(at(policies, "runs/0/result/policy"), "stock");
  EXPECT_EQ(at(policies, "runs/1/result/policy"), "best");
  EXPECT_EQ(at(outputOf(simulate(plain, {"--compare", "best,stock", "-o", "json"})), "runs/0/name"),
            "best");

  const std::string standing =
      scenario("autoscaler: {flags: [--scale-down-enabled=false]}", "standing.yaml");
  const Finished files = simulate(plain, {standing, "--compare", "--json", pathOf("both.json")});
  EXPECT_EQ(files.errors, "");
  EXPECT_THAT(files.output, testing::ContainsRegex("Span +1h12m15s +1h12m15s\n"));
  EXPECT_EQ(at(readDocument(contentOf("both.json"), {}).root, "runs/1/result/groups/t4/final"),
            "2");
}

TEST_F(Studies, BadUsageAndBadSweepsAreRefused) {
  struct Case {
    std::string more;
    std::vector<std::string> arguments;
    std::string message;
  };
  const std::vector<Case> cases = {
      {"sweep: {seed: [1]}", {}, "did you mean \"seeds\"?"},
      {"sweep: {seeds: 3}", {}, "sweep.seeds: expected a list of values"},
      {"sweep: {policy: [best, best]}", {}, "is there twice"},
      {"sweep: {flags: {scan-interval: [1s, soon]}}",
       {},
       "scenario.yaml:7: sweep.flags.scan-interval[1]: --scan-interval"},
      {"sweep: {nodeGroups: [lost.yaml]}", {}, "there is no file"},
      {"- {scale: job/x, replicas: 1}\nsweep: {seeds: [1, 2]}", {}, "expected deployment/NAME"},
      {"sweep: {seeds: [1]}", {"--shard", "3/2"}, "--shard: expected I/N"},
      {"sweep: {seeds: [1]}", {"--explain", "train"}, "give --no-sweep"},
      {"", {"--shard", "1/2"}, "--shard needs a scenario with a sweep"},
      {"", {"other.yaml"}, "several scenarios need --compare"},
      {"", {"--compare", "--policy", "best"}, "--compare needs two"},
      {"", {"--listen", "127.0.0.1:0"}, "give --kubeconfig"},
      {"", {"--insecure"}, "give --kubeconfig"},
      {"", {"--namespace", "team"}, "give --kubeconfig"},
      {"", {"--kubeconfig", "unread", "--autoscale", "--insecure"}, "nothing is served"}};
  for (const Case& one : cases) {
    const Finished run = simulate(scenario(one.more), one.arguments);
    EXPECT_EQ(run.status, 2) << one.message;
    EXPECT_THAT(run.errors, HasSubstr(one.message));
  }
}

}  // namespace
}  // namespace gpuscale::test
