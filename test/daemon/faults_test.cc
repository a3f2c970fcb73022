// `gpuscale fault`, and what a caller then sees on the wire.

#include <csignal>

#include "base/document/reader.h"
#include "test/daemon/served.h"

namespace gpuscale::test {
namespace {

using FaultCommand = Served;

TEST_F(FaultCommand, SwitchesAStockoutOnAndOff) {
  const Finished added = fault({"add", "a", "stockout", "--capacity", "1", "--for", "1h"});
  EXPECT_EQ(added.status, 0);
  EXPECT_THAT(added.output,
              testing::ContainsRegex(R"(a +stockout \(for 1h, capacity 1\) +command +on )"));
  EXPECT_EQ(client.increase("a", 2), "");
  EXPECT_THAT(
      client.call(&Stub::NodeGroupNodes, "id: 'a'"),
      HasSubstr(
          R"(a-1" status { instanceState: instanceCreating errorInfo { errorCode: "OutOfStock" )"
          R"(errorMessage: "the cloud is out of stock" instanceErrorClass: 1 } })"));
  EXPECT_THAT(page("/metrics"),
              AllOf(HasSubstr("gpuscale_faults_active{group=\"a\",kind=\"stockout\"} 1\n"),
                    HasSubstr("gpuscale_faults_injected_total{group=\"a\",kind=\"stockout\"} 1\n"),
                    HasSubstr("gpuscale_node_group_failed_instances{group=\"a\"} 1\n")));
  const Document listed = readDocument(fault({"list", "-o", "json"}).output, {"output"});
  EXPECT_EQ(at(listed.root, "faults/0/fault"), R"({"kind":"stockout","for":"1h","capacity":1})");
  EXPECT_EQ(fault({"clear", "a", "stockout"}).output, "No faults.\n");
}

TEST_F(FaultCommand, AQuotaAndAFailedCallHaveTheirCodesAndChangeNothing) {
  fault({"add", "a", "quota"});
  fault({"add", "b", "rpcError"});
  EXPECT_THAT(client.increase("a", 1), HasSubstr("error 8: a has 0 instances"));
  EXPECT_THAT(client.increase("b", 1), HasSubstr("error 14"));
  EXPECT_EQ(client.targetOf("a") + client.targetOf("b"), "");
  fault({"add", "b", "rpcError", "--rpc", "TargetSize"});
  EXPECT_THAT(client.targetOf("b"), HasSubstr("error 14"));
  EXPECT_EQ(client.increase("b", 1), "");
}

TEST_F(FaultCommand, ADelayedCallTakesEffectAndHoldsUpNeitherOthersNorTheEnd) {
  fault({"add", "a", "rpcDelay", "--delay", "1h"});
  auto answer = std::async(std::launch::async, [&] { return client.increase("a", 1); });
  EXPECT_TRUE(eventually([&] { return client.targetOf("a") == "targetSize: 1"; }));
  EXPECT_EQ(answer.wait_for(0s), std::future_status::timeout);
  EXPECT_EQ(daemon.stop(SIGTERM), 0);
  EXPECT_EQ(answer.get(), "");
}

TEST_F(FaultCommand, SaysWhatIsWrong) {
  using Arguments = std::vector<std::string>;
  for (const auto& [arguments, message] :
       {std::pair(Arguments{"add", "c", "quota"}, "there is no node group \"c\""),
        {{"add", "a", "stockot"}, "did you mean \"stockout\""},
        {{"add", "b", "noGpus"}, "b has no GPUs"},
        {{"add", "a", "quota", "--for", "5"}, "for: expected a duration"},
        {{"list", "--tls-cert", "x"}, "needs all of"}}) {
    const Finished run = fault(arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.errors, HasSubstr(message));
  }
  daemon.stop(SIGTERM);
  EXPECT_EQ(fault({"list"}).status, 3);
}

}  // namespace
}  // namespace gpuscale::test
