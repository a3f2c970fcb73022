// The commands of examples/ci, run as their CI servers would run them.

#include "test/cli/workspace.h"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

class CiExamples : public Workspace {
 protected:
  CiExamples() {
    for (const char* checkout : {".", "base", "head"}) {
      fs::create_directories(dir.path() / checkout);
      fs::copy(sourceFile("examples"), dir.path() / checkout / "examples",
               fs::copy_options::recursive);
      shorten(std::string(checkout) + "/examples/week.yaml", "duration: 1d");
      shorten(std::string(checkout) + "/examples/sweep.yaml", "duration: 4h");
    }
  }

  Field example(const std::string& name) {
    return Field(document_ = readDocumentFile(sourceFile("examples/ci/" + name), nullptr));
  }

  /// Returns the exit status. Lines for git are left out, as the checkouts are there.
  int run(const std::string& line, std::map<std::string, std::string> environment,
          const Field& variables) {
    if (line.starts_with("git ")) return 0;
    for (const auto& [name, value] : variables.entries()) environment[name] = value.string();
    environment["BIN"] = fs::path(GPUSCALE_PROGRAM).parent_path();
    environment["DIR"] = dir.path();
    return runToEnd({{"sh", "-ec", R"(PATH="$BIN:$PATH"; cd "$DIR"; )" + line}, environment})
        .status;
  }

 private:
  void shorten(const std::string& name, const std::string& duration) {
    std::string text = contentOf(name);
    const std::size_t start = text.find("duration: ");
    dir.write(name, text.replace(start, text.find('\n', start) - start, duration));
  }

  Document document_;
};

TEST_F(CiExamples, GitHubsWorkflowFailsAPullRequestThatRaisesTheBill) {
  const Field workflow = example("github.yaml");
  const auto play = [&] {
    int status = 0;
    for (const Field& step : workflow["jobs"]["simulate"]["steps"].items()) {
      if (step["run"] && status == 0)
        status =
            run(step["run"].string(), {{"GITHUB_STEP_SUMMARY", "summary.md"}}, workflow["env"]);
    }
    return status;
  };
  EXPECT_EQ(play(), 0);
  EXPECT_THAT(contentOf("summary.md"), HasSubstr("**PASS: 3 of 3 expectations held.**"));
  dir.write(
      "head/examples/week.yaml",
      contentOf("examples/week.yaml") + "autoscaler: {flags: [--scale-down-unneeded-time=3h]}\n");
  EXPECT_EQ(play(), 1);
  EXPECT_THAT(contentOf("summary.md"), HasSubstr("| FAIL | `cost <= baseline.cost * 1.05` |"));
}

TEST_F(CiExamples, GitLabsJobsPassAndItsShardsMerge) {
  const Field pipeline = example("gitlab.yaml");
  for (const char* job : {"simulate", "sweep", "merge"}) {
    const std::int64_t total = pipeline[job]["parallel"].integerOr(1);
    for (std::int64_t index = 1; index <= total; ++index) {
      for (const std::string& line : pipeline[job]["script"].strings()) {
        EXPECT_EQ(run(line,
                      {{"CI_NODE_INDEX", std::to_string(index)},
                       {"CI_NODE_TOTAL", std::to_string(total)}},
                      pipeline["variables"]),
                  0)
            << line;
      }
    }
  }
  EXPECT_THAT(contentOf("sweep.xml"), HasSubstr(R"(tests="30" failures="0")"));
}

TEST_F(CiExamples, TheIndexedJobsPodsCoverTheSweep) {
  const Field job = example("indexed-job.yaml")["spec"];
  const std::string line =
      job["template"]["spec"]["containers"].items().at(0)["args"].strings().at(0);
  for (std::int64_t index = 0; index < job["completions"].integer(); ++index)
    EXPECT_EQ(run(line, {{"JOB_COMPLETION_INDEX", std::to_string(index)}}, job["env"]), 0);
  EXPECT_EQ(run("gpuscale merge shard-*.json", {}, job["env"]), 0);
}

}  // namespace
}  // namespace gpuscale::test
