#include "test/cli/workspace.h"
#include "test/support/browser.h"

namespace gpuscale::test {
namespace {

using testing::Each;

class Report : public Workspace {
 protected:
  void open(const std::string& path) {
    const Finished run = simulate(path, {"--report", pathOf("report.html")});
    ASSERT_LT(run.status, 2) << run.errors;
    browser.open(pathOf("report.html"));
  }

  void TearDown() override {
    EXPECT_THAT(browser.consoleMessages(), IsEmpty());
    EXPECT_THAT(browser.requests(), ElementsAre("file://" + pathOf("report.html")));
  }

  Browser browser;
};

constexpr const char* kCharts =
    "[...document.querySelectorAll('canvas')].map((canvas) => Chart.getChart(canvas))";

TEST_F(Report, DrawsTheRunAndSearchesItsDecisions) {
  dir.write("big.yaml", pod("big", "nvidia.com/gpu: 9"));
  open(
      scenario("- {apply: train.yaml, at: 2h, every: 1h, times: 59, runFor: 5m}\n- {apply: "
               "big.yaml, at: 1h}\n"));
  EXPECT_THAT(browser.texts("#charts h2"),
              ElementsAre(HasSubstr("Nodes by group"), HasSubstr("GPUs"), HasSubstr("Pending pods"),
                          HasSubstr("Cost"), HasSubstr("Waits")));
  const std::string cost = browser.texts("#figures dd").at(0);
  EXPECT_EQ(
      browser.evaluate(std::string("return ") + kCharts +
                       ".slice(0, 4).map((chart) => "
                       "Math.max(...chart.data.datasets[0].data.map((p) => p.y)).toFixed(2))"),
      R"(["2.00","6.00","7.00",")" + cost + "\"]");

  EXPECT_THAT(browser.texts("#count"), ElementsAre("181 of 181"));
  EXPECT_THAT(browser.texts("#decisions tr"), SizeIs(100));
  browser.click("#more");
  EXPECT_THAT(browser.texts("#decisions tr"), SizeIs(181));
  EXPECT_THAT(browser.texts("#more"), IsEmpty());

  browser.type("#search", "BIG needs");
  EXPECT_THAT(browser.texts("#decisions td"),
              ElementsAre("1h30s", "refusal", HasSubstr("needs 9, a node has 4")));
  browser.type("#search", "\uE009a\uE000\uE003");  // Control-A, Backspace.
  browser.type("#topic", "scale-up");
  EXPECT_THAT(browser.texts("#decisions td:last-child"),
              AllOf(SizeIs(60), Each(HasSubstr("adding 2 nodes"))));

  browser.click("#charts canvas");  // In its middle.
  EXPECT_THAT(browser.texts("#decisions tr").size(), AllOf(testing::Gt(25), testing::Lt(35)));
  browser.click("#from");
  EXPECT_THAT(browser.texts("#count"), ElementsAre("60 of 181"));
}

TEST_F(Report, ShowsUsersTextAsText) {
  const std::string odd = "<!--<script></script><img src=x onerror=alert(1)>/*DATA*/";
  const std::string path = scenario("expect: ['policy == \"" + odd + "\"']", "<b>&.yaml", "");
  open(path);
  EXPECT_THAT(browser.texts("h1"), ElementsAre(path));
  EXPECT_THAT(browser.texts("#verdict"), ElementsAre("FAIL: 0 of 1 expectation held"));
  EXPECT_THAT(browser.texts("#above td"), Contains(HasSubstr(odd)));
}

TEST_F(Report, OpensForARunInWhichNothingHappens) {
  open(dir.write("empty.yaml", "{apiVersion: gpuscale/v1, kind: Scenario, nodeGroups: []}"));
  EXPECT_THAT(browser.texts("#count"), ElementsAre("0 of 0"));
}

TEST_F(Report, PlotsASweep) {
  open(scenario("sweep: {flags: {scale-down-unneeded-time: [1m, 1h, 2h]}}"));
  EXPECT_EQ(browser.evaluate(std::string("return ") + kCharts +
                             "[0].data.datasets.map((set) => set.data.length)"),
            "[1,2]");
  EXPECT_THAT(browser.texts("#below tr"), SizeIs(4));
}

}  // namespace
}  // namespace gpuscale::test
