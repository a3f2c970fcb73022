#include <pugixml.hpp>

#include "test/cli/workspace.h"

namespace gpuscale::test {
namespace {

using Expectations = Workspace;

TEST_F(Expectations, SetTheExitStatusAndAFailureShowsWhatItSaw) {
  const std::string holding = R"(expect:
- pods.unscheduled == 0 && waitSeconds.max == 120
- workloads["default/job/train"].waitSeconds.p95 <= 60 * 2
- groups.all(name, groups[name].final == 0) && size(pending) == 0
- groups["t4"].peak / 4 == 0.5 && cost < pods.total * 2.5
)";
  const Finished passing = simulate(scenario(holding));
  EXPECT_EQ(passing.status, 0) << passing.errors;
  EXPECT_THAT(passing.output, testing::EndsWith("PASS: 4 of 4 expectations held\n"));

  const std::string failing = scenario(holding + "- groups.t4.peak < 2 || cost < 10\n");
  const Finished text = simulate(failing);
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.output,
              AllOf(HasSubstr("groups.t4.peak = 2, cost = 14.05"), HasSubstr("FAIL: 4 of 5")));
  const Finished json = simulate(failing, {"-o", "json"});
  EXPECT_EQ(json.status, 1);
  EXPECT_THAT(json.errors, HasSubstr("does not hold: groups.t4.peak = 2"));
  EXPECT_EQ(
      at(outputOf(json), "expectations/4"),
      R"({"expression":"groups.t4.peak < 2 || cost < 10","passed":false,"values":{"groups.t4.peak":"2","cost":"14.05"}})");
}

TEST_F(Expectations, AMistypedOneIsBadInputBeforeAnythingRuns) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"pods.unschedled == 0", "did you mean \"unscheduled\"?"},
      {"true || cots < 1", "did you mean \"cost\"?"},
      {"true || groups['t5'].peak < 1", R"(there is no group "t5"; did you mean "t4"?)"},
      {"workloads['default/job/trian'].pods.total > 0", "did you mean \"default/job/train\"?"},
      {"baseline.waitSeconds.p90 > 0", "has no field \"p90\""},
      {"pods.unscheduled = 0", "column 18"},
      {"pods.unscheduled", "must be a bool"},
      {"cost < '9'", "no such overload"},
      {"1 < 2", "it reads nothing of the result"}};
  for (const auto& [expression, message] : cases) {
    const Finished run = simulate(scenario("expect:\n- \"" + expression + "\"\n"));
    EXPECT_EQ(run.status, 2) << expression;
    EXPECT_EQ(run.output, "");
    EXPECT_THAT(run.errors, AllOf(HasSubstr("scenario.yaml:8: expect[0]: "), HasSubstr(message)));
  }
}

TEST_F(Expectations, OneThatHasNoAnswerIsBadInputAndLosesNoResult) {
  for (const std::string expression : {"true || cost < 9", "cost == null",
                                       "groups.all(g, groups[g].cost < 9)", "baseline.cost > 0"}) {
    const Finished run =
        simulate(scenario("expect:\n- " + expression + '\n', "unpriced.yaml", ""), {"-o", "json"});
    EXPECT_EQ(run.status, 2) << expression;
    EXPECT_THAT(run.errors, HasSubstr("unpriced.yaml:8: expect[0]: "));
  }
  const Finished run = simulate(scenario("expect: [cost <= baseline.cost]"), {"-o", "json"});
  EXPECT_EQ(at(outputOf(run), "expectations/0/passed"), "false");
  EXPECT_THAT(run.errors, HasSubstr("give --baseline RESULT, or --no-baseline"));
}

TEST_F(Expectations, CompareWithABaselineOverItsSpan) {
  const std::string path = scenario("expect: [cost <= baseline.cost * 1.05]");
  ASSERT_EQ(simulate(path, {"--no-baseline", "--json", pathOf("main.json")}).status, 0);
  const auto with = [&](const std::string& flag) {
    return simulate(path,
                    {"--baseline", pathOf("main.json"), "-o", "json", "--autoscaler-flag=" + flag});
  };
  const Finished sooner = with("--scale-down-unneeded-time=1m");
  EXPECT_EQ(sooner.status, 0);
  EXPECT_EQ(sooner.errors, "");
  EXPECT_EQ(at(outputOf(sooner), "simulatedSeconds"), "4335");
  EXPECT_THAT(with("--scale-down-unneeded-time=1h").errors,
              HasSubstr("would go on after the baseline's 1h12m15s"));

  const Finished dearer =
      simulate(scenario("expect: [cost <= baseline.cost * 1.05]", "pr.yaml", "pricePerHour: 9, "),
               {"--baseline", pathOf("main.json")});
  EXPECT_EQ(dearer.status, 1);
  EXPECT_THAT(dearer.output,
              AllOf(HasSubstr("cost = 21.075, baseline.cost = 14.05"), HasSubstr("(+50.0%)")));
  EXPECT_THAT(simulate(scenario("duration: 2h"), {"--baseline", pathOf("main.json")}).errors,
              HasSubstr("only runs of the same span"));
  EXPECT_THAT(simulate(scenario("expect: [true || baseline.groups.t5.peak > 0]"),
                       {"--baseline", pathOf("main.json")})
                  .errors,
              HasSubstr("there is no group \"t5\""));
  EXPECT_THAT(simulate(path, {"--baseline", path}).errors, HasSubstr("expected a result"));
}

TEST_F(Expectations, UsersTextStaysTextInJunitAndMarkdown) {
  const std::string odd = R"(policy == "<b>&amp;]]>`|\x01" || cost < 1)";
  const std::string path = scenario("expect:\n- pods.total == 6\n- '" + odd + "'\n", "a&<b>.yaml");
  const Finished run = simulate(path, {"-o", "markdown", "--junit", pathOf("junit.xml")});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(
      run.output,
      AllOf(HasSubstr("a&<b>.yaml`\n"), HasSubstr("| PASS | pods.total == 6 | pods.total = 6 |\n"),
            HasSubstr(R"(| FAIL | `` policy == "<b>&amp;]]>`\|\x01" \|\| cost < 1 `` |)")));
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_string(contentOf("junit.xml").c_str()));
  const pugi::xml_node suite = junit.child("testsuites").child("testsuite");
  EXPECT_EQ(suite.attribute("name").value(), path);
  EXPECT_EQ(suite.attribute("tests").as_int(), 2);
  EXPECT_EQ(suite.attribute("failures").as_int(), 1);
  EXPECT_EQ(suite.last_child().attribute("name").value(), odd);
  EXPECT_STREQ(suite.last_child().child("failure").attribute("message").value(),
               R"(policy = "stock", cost = 14.05)");
}

TEST_F(Expectations, AFileThatCannotBeWrittenIsFoundBeforeTheRun) {
  for (const char* flag : {"--junit", "--report", "--json"}) {
    const Finished run = simulate(scenario(""), {flag, pathOf("no/such/file")});
    EXPECT_EQ(run.status, 2);
    EXPECT_EQ(run.output, "");
    EXPECT_THAT(run.errors, HasSubstr("its folder does not exist"));
  }
  EXPECT_THAT(simulate(scenario(""), {"--json", "-"}).errors,
              HasSubstr("expected the name of a file to write, got \"-\""));
  const std::string both = dir.write("both", "");
  EXPECT_THAT(simulate(scenario(""), {"--json", both, "--report", both}).errors,
              HasSubstr("expected another file for each"));
  EXPECT_EQ(simulate(scenario(""), {"--junit", "/dev/full"}).status, 3);
}

}  // namespace
}  // namespace gpuscale::test
