// The metrics listener, and the flags for it and for the operator.

#include <optional>

#include "daemon/http_server.h"
#include "test/support/http.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using testing::EndsWith;

TEST(Listener, ServesTheCardsOfAClusterInMemory) {
  TempDir files;
  const std::string groups = files.write(
      "groups.yaml", groupFile("[{name: g, minSize: 1, maxSize: 1, resources: {cpu: 1, memory: "
                               "1Gi}, gpu: {model: T4, count: 1}}]"));
  const Daemon daemon({"--gpu-operator", "-g", groups, "--metrics-listen", "127.0.0.1:0"});
  const std::string url = "http://" + metricsAddressOf(daemon);
  EXPECT_TRUE(eventually([&] { return fetch(url + "/metrics").find("g-0") != std::string::npos; }));
  EXPECT_THAT(fetch(url + "/metrics?a=b"), AllOf(HasSubstr("Tesla T4"), EndsWith("\n200")));
  EXPECT_THAT(fetch(url + "/"), EndsWith("404"));
  EXPECT_THAT(fetch(url + "/metrics", "DELETE"), EndsWith("405"));
}

TEST(Listener, APortInUseIsAFailure) {
  const Daemon first({"--metrics-listen", "localhost:0"});
  const Finished second =
      gpuscale({"serve", "--listen", "127.0.0.1:0", "--metrics-listen", metricsAddressOf(first)});
  EXPECT_EQ(second.status, 3);
  EXPECT_THAT(second.errors, HasSubstr("cannot listen on " + metricsAddressOf(first)));
}

TEST(Listener, BadFlagsAreBadInput) {
  for (const auto& [flag, message] : {std::pair("--metrics-listen=:0", "give --insecure"),
                                      {"--metrics-listen=9400", "expected an address"},
                                      {"--metrics-listen=[::1]:0", "expected an IPv4 address"},
                                      {"--gpu-operator=Not/One", "expected a namespace"}}) {
    const Finished run = gpuscale({"serve", "--listen", "127.0.0.1:0", flag});
    EXPECT_EQ(run.status, 2) << flag;
    EXPECT_THAT(run.errors, HasSubstr(message));
  }
}

TEST(Listener, ARequestThatWaitsForAStoppedLoopDoesNotHoldUpTheEnd) {
  kwok::RealClock clock;
  int calls = 0;
  const auto count = [&] { return daemon::Page::text(200, std::to_string(++calls)); };
  std::optional<daemon::HttpServer> server;
  server.emplace(clock, "127.0.0.1:0", daemon::HttpServer::Handlers{{"/", count}});
  const std::string url = "http://" + server->address();
  Command request = curlCommand(url + "/");
  request.arguments.emplace_back("--verbose");
  Process waiting(request);
  ASSERT_TRUE(eventually([&] { return waiting.errors().find("> GET") != std::string::npos; }));
  // Connections are taken in turn, so the first is with a thread once this one is answered.
  EXPECT_THAT(fetch(url + "/other"), EndsWith("404"));
  server.reset();
  EXPECT_TRUE(waiting.wait(1min));
  EXPECT_THAT(waiting.output(), Not(EndsWith("200")));
  clock.post([&] { clock.stop(); });
  clock.run();
  EXPECT_EQ(calls, 0);
}

}  // namespace
}  // namespace gpuscale::test
