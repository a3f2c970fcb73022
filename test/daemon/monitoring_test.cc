// The daemon's own metrics, its probes and its log.

#include <csignal>

#include "base/document/reader.h"
#include "base/text.h"
#include "test/daemon/served.h"

namespace gpuscale::test {
namespace {

using Monitoring = Served;

TEST_F(Monitoring, MetricsTellOfCallsSizesAndBoots) {
  client.increase("a", 3);
  client.increase("a", 30);
  EXPECT_TRUE(eventually([&] {
    return page("/metrics").find("gpuscale_node_boot_duration_seconds_count{group=\"a\"} 3\n") !=
           std::string::npos;
  }));
  EXPECT_THAT(
      split(page("/metrics"), '\n'),
      testing::IsSupersetOf(
          {R"(gpuscale_rpc_requests_total{code="OK",method="NodeGroupIncreaseSize"} 1)",
           R"(gpuscale_rpc_requests_total{code="FailedPrecondition",method="NodeGroupIncreaseSize"} 1)",
           R"(gpuscale_rpc_duration_seconds_count{method="NodeGroupIncreaseSize"} 2)",
           R"(gpuscale_node_group_target_size{group="a"} 3)",
           R"(gpuscale_node_group_nodes{group="a"} 3)", R"(gpuscale_node_group_nodes{group="b"} 0)",
           "gpuscale_leader 1"}));
  EXPECT_EQ(page("/healthz") + page("/readyz"), "ok\n200ok\n200");
}

TEST(JsonLog, EveryLineIsAnObjectEvenTheLibrariesAndTheLast) {
  Daemon daemon({"--log-format", "json", "--policy", "stock"});
  ProviderClient client(daemon.address());
  client.callProviderRaw("NodeGroupNodes", "\x0a\x02\xff\xfe");
  const Finished second = gpuscale({"serve", "--log-format", "json", "--listen", daemon.address()});
  daemon.stop(SIGTERM);
  std::vector<std::string> lines;
  for (const std::string& line : split(daemon.log() + second.errors, '\n')) {
    EXPECT_THAT(line, testing::StartsWith("{\"time\":"));
    const Document entry = readDocument(line, {"log"});
    EXPECT_TRUE(parseTimestamp(at(entry.root, "time")));
    lines.push_back(at(entry.root, "level") + ' ' + at(entry.root, "message"));
  }
  EXPECT_THAT(lines,
              testing::IsSupersetOf({HasSubstr("warning --policy"), HasSubstr("warning protobuf:"),
                                     HasSubstr("info stopped"), HasSubstr("error cannot listen")}));
}

}  // namespace
}  // namespace gpuscale::test
