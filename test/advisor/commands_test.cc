// `gpuscale import` and `gpuscale check` as programs.

#include "test/cli/workspace.h"

namespace gpuscale::test {
namespace {

TEST(AdvisorCommands, EachExampleImportsAsAFileWithNoTrap) {
  for (const char* name : {"nodes.yaml", "kwok-provider.yaml", "topology.yaml", "nodes.csv"}) {
    const Finished imported =
        gpuscale({"import", "-"}, readTextFile(sourceFile("examples/import/") + name));
    ASSERT_EQ(imported.status, 0) << imported.errors;
    EXPECT_THAT(imported.errors, HasSubstr("warning: the files give no prices"));
    const Finished checked = gpuscale({"check", "-g", "-"}, imported.output);
    EXPECT_EQ(checked.status, 0);
    EXPECT_EQ(checked.output + checked.errors, "0 traps, 0 notes.\n");
  }
}

TEST(AdvisorCommands, TheExamplesHoldNoTrap) {
  for (const auto& [groups, workloads] : {std::pair("groups", "train"),
                                          {"groups", "infer"},
                                          {"groups", "finetune"},
                                          {"groups", "dump"},
                                          {"dra-groups", "mig"}}) {
    const auto example = [](const std::string& name) {
      return sourceFile("examples/" + name + ".yaml");
    };
    const Finished run = gpuscale(
        {"check", "-g", example(groups), "-f", example(workloads), "-f", example("platform")});
    EXPECT_EQ(run.status, 0) << run.output << run.errors;
  }
}

TEST(AdvisorCommands, CheckExitsWithOneForATrap) {
  const Finished run =
      gpuscale({"check", "-g", sourceFile("examples/dra-groups.yaml"), "--kube-version", "1.34",
                "--autoscaler-flag=--force-ds", "--autoscaler-flag=--no-such-flag", "-o", "json"});
  EXPECT_EQ(run.status, 1);
  const Value result = outputOf(run);
  EXPECT_EQ(at(result, "traps"), "1");
  EXPECT_EQ(at(result, "findings/0/severity"), "trap");
  EXPECT_EQ(at(result, "findings/0/code"), "UnreadableSlices");
  EXPECT_EQ(at(result, "findings/0/subjects"), R"(["group a100-mig"])");
  EXPECT_THAT(at(result, "findings/0/cure"), HasSubstr("static MIG"));
  EXPECT_THAT(run.errors, AllOf(HasSubstr("--no-such-flag"), Not(HasSubstr("--force-ds"))));
}

TEST(AdvisorCommands, CheckCallsIgnoredJustTheFlagsThatItDoesNotRead) {
  const auto warningsOf = [](const std::string& flag) {
    return gpuscale(
               {"check", "-g", sourceFile("examples/groups.yaml"), "--autoscaler-flag=" + flag})
        .errors;
  };
  EXPECT_EQ(warningsOf("--feature-gates=DRAPartitionableDevices=false"), "");
  EXPECT_EQ(warningsOf("--enable-dynamic-resource-allocation=false"), "");
  EXPECT_THAT(warningsOf("--feature-gates=DRAPartitionableDevices=false,Other=true"),
              HasSubstr("--feature-gates=Other=true is not modelled"));
  EXPECT_THAT(warningsOf("--feature-gates=DRAPartitionableDevices=maybe"), HasSubstr("is ignored"));
  EXPECT_THAT(warningsOf("--force-dss"), HasSubstr("--force-dss is not modelled"));
}

TEST(AdvisorCommands, BadInputExitsWithTwoAndPrintsNoResult) {
  const std::string groups = sourceFile("examples/groups.yaml");
  for (const std::vector<std::string>& arguments :
       {std::vector<std::string>{"import"},
        {"import", groups},
        {"import", "no-such-file"},
        {"check", "-g", sourceFile("examples/train.yaml")},
        {"check", "-g", groups, "--kube-version", "new"},
        {"check", "-g", groups, "--autoscaler-version", "1.20"},
        {"check", "-g", groups, "-f", "no-such-file"}}) {
    const Finished run = gpuscale(arguments);
    EXPECT_EQ(run.status, 2) << run.errors;
    EXPECT_EQ(run.output, "");
  }
}

}  // namespace
}  // namespace gpuscale::test
