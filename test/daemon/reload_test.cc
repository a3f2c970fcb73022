#include <atomic>

#include "daemon/options.h"
#include "test/daemon/served.h"

namespace gpuscale::test {
namespace {

using Reload = Served;

constexpr const char* kOnlyB = "- {name: b, maxSize: 500, resources: {cpu: 1, memory: 1Gi}}\n";

TEST_F(Reload, AnEditTakesEffectAndKeepsSizesAndFaults) {
  client.increase("b", 2);
  fault({"add", "b", "quota", "--capacity", "20"});
  edit(kOnlyB + std::string("- {name: c, minSize: 1, maxSize: 1, resources: {cpu: 1, memory: 1Gi}, "
                            "gpu: {model: L4, count: 1, expose: dra}}"));
  ASSERT_TRUE(daemon.logs("reloaded 2 node groups"));
  EXPECT_THAT(client.targetOf("a"), HasSubstr("error 5"));
  EXPECT_EQ(client.increase("b", 18), "");
  EXPECT_THAT(client.increase("b", 1), HasSubstr("quota of 20"));
  EXPECT_TRUE(
      eventually([&] { return page("/metrics").find("Hostname=\"c-0\"") != std::string::npos; }));
  EXPECT_THAT(page("/metrics"), Not(HasSubstr("size{group=\"a\"}")));
}

TEST_F(Reload, ABadEditOrAMissingFileKeepsTheOldGroups) {
  edit("- {name: a, maxSize: many}");
  ASSERT_TRUE(daemon.logs("groups.yaml:4: nodeGroups[0].maxSize: expected"));
  std::filesystem::remove(files.path() / "groups.yaml");
  ASSERT_TRUE(daemon.logs("No such file"));
  EXPECT_EQ(client.increase("a", 1), "");
  EXPECT_THAT(page("/metrics"), HasSubstr("gpuscale_config_reloads_total{result=\"failure\"} 2\n"));
}

TEST_F(Reload, AGroupIsRemovedOnlyOnceItsNodesAreGone) {
  client.increase("a", 1);
  edit(kOnlyB);
  ASSERT_TRUE(daemon.logs("the group a can't be removed while it has nodes (1 now)"));
  EXPECT_THAT(client.increase("b", 10), HasSubstr("maxSize of 9"));
  EXPECT_EQ(client.remove("a", 0), "");
  ASSERT_TRUE(daemon.logs("reloaded 1 node group"));
  EXPECT_EQ(client.increase("b", 10), "");
}

TEST(GroupWarnings, AZeroStartupTimeMattersOnlyWhereTheAutoscalerWaitsForDevices) {
  const auto warningsOf = [](const std::string& gpu) {
    Warnings warnings;
    daemon::warnOfGroups(
        groupsOf("- {name: g, maxSize: 1, resources: {cpu: 1, memory: 1Gi}, boot: {gpuDelay: 30s}, "
                 "autoscaling: {scaleDownUnneededTime: 5m}, gpu: {model: A100-40GB, count: 1" +
                 gpu + "}}"),
        {}, warnings);
    return warnings.all();
  };
  EXPECT_THAT(warningsOf(""), ElementsAre(HasSubstr("unready until its devices appear")));
  EXPECT_THAT(warningsOf(", expose: dra"), SizeIs(1));
  EXPECT_THAT(warningsOf(", mig: {strategy: mixed, profiles: {1g.5gb: 7}}"), IsEmpty());
}

TEST_F(Reload, NoCallFailsMeanwhile) {
  std::atomic<bool> isDone = false;
  auto caller = std::async(std::launch::async, [&] {
    std::string failures;
    for (int number = 0; !isDone && failures.empty(); ++number) {
      failures += client.increase("b", 1);
      failures += client.remove("b", number);
    }
    return failures;
  });
  edit(kOnlyB);
  EXPECT_TRUE(daemon.logs("reloaded 1 node group"));
  edit(kTwoGroups);
  EXPECT_TRUE(daemon.logs("reloaded 2 node groups"));
  isDone = true;
  EXPECT_EQ(caller.get(), "");
  EXPECT_EQ(client.targetOf("b"), "");
}

}  // namespace
}  // namespace gpuscale::test
