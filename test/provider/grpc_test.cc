// The daemon as a real gRPC client sees it. Requests and replies are in protobuf's text format.

#include <csignal>
#include <future>

#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>

#include "base/random.h"
#include "proto/health.pb.h"
#include "test/support/daemon.h"
#include "test/support/inputs.h"
#include "test/support/provider_client.h"

namespace gpuscale::test {
namespace {

using namespace std::string_literals;

struct Served {
  TempDir dir;
  Daemon served{{"-g", dir.write("groups.yaml", groupFile(R"(
- {name: t4, maxSize: 600, pricePerHour: 4, resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, count: 4}}
- name: slow
  minSize: 1
  maxSize: 5
  resources: {cpu: 2, memory: 8Gi}
  boot: {delay: 1h}
  autoscaling: {scaleDownUnneededTime: 90s, scaleDownGpuUtilizationThreshold: 0.25})"))}};
};

class Grpc : public testing::Test, private Served, public ProviderClient {
 protected:
  Grpc() : ProviderClient(served.address()) {}

  Daemon& daemon() { return served; }
};

TEST_F(Grpc, DescribesItsGroupsAndGpus) {
  EXPECT_EQ(call(&Stub::NodeGroups),
            R"x(nodeGroups { id: "t4" maxSize: 600 debug: "t4 (0:600)" } )x"
            R"x(nodeGroups { id: "slow" minSize: 1 maxSize: 5 debug: "slow (1:5)" })x");
  EXPECT_EQ(call(&Stub::GPULabel), R"(label: "gpuscale/accelerator")");
  EXPECT_EQ(call(&Stub::GetAvailableGPUTypes), R"(gpuTypes { key: "T4" value { } })");
  EXPECT_EQ(call(&Stub::Refresh), "");
  EXPECT_EQ(call(&Stub::NodeGroupTargetSize, "id: 'none'"),
            "error 5: there is no node group \"none\"");
}

TEST_F(Grpc, AnInstanceIsKnownByItsProviderIdFromRequestToDeletion) {
  const std::string booting = "providerID: 'gpuscale://slow/slow-1'";
  EXPECT_EQ(call(&Stub::NodeGroupIncreaseSize, "id: 'slow' delta: 2"), "");
  EXPECT_EQ(call(&Stub::NodeGroupTargetSize, "id: 'slow'"), "targetSize: 3");
  EXPECT_THAT(call(&Stub::NodeGroupForNode, "node {" + booting + "}"), HasSubstr(R"(id: "slow")"));
  EXPECT_EQ(call(&Stub::NodeGroupDecreaseTargetSize, "id: 'slow' delta: -1"), "");
  EXPECT_EQ(
      call(&Stub::NodeGroupNodes, "id: 'slow'"),
      R"(instances { id: "gpuscale://slow/slow-0" status { instanceState: instanceRunning } } )"
      R"(instances { id: "gpuscale://slow/slow-1" status { instanceState: instanceCreating } })");
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(call(&Stub::NodeGroupDeleteNodes, "id: 'slow' nodes {" + booting + "}"), "");
  EXPECT_EQ(call(&Stub::Cleanup), "");
  EXPECT_EQ(call(&Stub::NodeGroupTargetSize, "id: 'slow'"), "targetSize: 1");
  EXPECT_EQ(call(&Stub::NodeGroupForNode, "node {" + booting + "}"), "nodeGroup { }");
  EXPECT_EQ(call(&Stub::NodeGroupForNode, "node { name: 'slow-0' providerID: 'aws:///i-1' }"),
            "nodeGroup { }");
}

TEST_F(Grpc, ResizesThatBreakTheContractAreRefused) {
  EXPECT_THAT(call(&Stub::NodeGroupIncreaseSize, "id: 't4' delta: 2147483647"),
              HasSubstr("error 9"));
  EXPECT_THAT(call(&Stub::NodeGroupIncreaseSize, "id: 't4' delta: -1"), HasSubstr("error 3"));
  EXPECT_THAT(call(&Stub::NodeGroupDecreaseTargetSize, "id: 'slow' delta: 1"),
              HasSubstr("error 3"));
  EXPECT_THAT(call(&Stub::NodeGroupDecreaseTargetSize, "id: 'slow' delta: -2147483648"),
              HasSubstr("error 9"));
  EXPECT_THAT(
      call(&Stub::NodeGroupDeleteNodes, "id: 't4' nodes { providerID: 'gpuscale://slow/slow-0' }"),
      HasSubstr("error 3"));
  EXPECT_EQ(callProviderRaw("NodeGroupIncreaseSize", "\xff\xff\xff"), "error 12");
  EXPECT_EQ(call(&Stub::NodeGroupTargetSize, "id: 'slow'"), "targetSize: 1");
}

TEST_F(Grpc, ConcurrentDeletesEachCountOnce) {
  ASSERT_EQ(call(&Stub::NodeGroupIncreaseSize, "id: 't4' delta: 500"), "");
  std::vector<std::future<std::string>> calls;
  calls.reserve(40);
  for (int i = 0; i < 40; ++i) {
    calls.push_back(std::async(std::launch::async, [this, i] {
      return call(&Stub::NodeGroupDeleteNodes,
                  fmt::format("id: 't4' nodes {{ providerID: 'gpuscale://t4/t4-{}' }}", i / 2));
    }));
  }
  for (auto& result : calls) EXPECT_EQ(result.get(), "");
  EXPECT_EQ(call(&Stub::NodeGroupTargetSize, "id: 't4'"), "targetSize: 480");
}

TEST_F(Grpc, TheTemplateIsInTheOldFieldAndTheNew) {
  google::protobuf::UnknownFieldSet reply;
  ASSERT_TRUE(reply.ParseFromString(callProviderRaw("NodeGroupTemplateNodeInfo", "\x0a\x02t4")));
  ASSERT_EQ(reply.field_count(), 2);
  EXPECT_EQ(reply.field(0).number(), 1);
  EXPECT_EQ(reply.field(1).number(), 2);
  EXPECT_THAT(reply.field(0).length_delimited(),
              AllOf(HasSubstr("Tesla-T4"), reply.field(1).length_delimited()));
}

TEST_F(Grpc, OptionsAreAllOrNone) {
  EXPECT_EQ(
      call(&Stub::NodeGroupGetOptions, "id: 't4' defaults { scaleDownUtilizationThreshold: 0.6 }"),
      "");
  const std::string complete =
      "nodeGroupAutoscalingOptions { scaleDownUtilizationThreshold: 0.6 "
      "scaleDownGpuUtilizationThreshold: 0.25 "
      "scaleDownUnneededTime { duration: 90000000000 } scaleDownUnreadyTime { duration: 7000000000 "
      "} "
      "MaxNodeProvisionTime { duration: 900000000000 } ignoreDaemonSetsUtilization: true "
      "scaleDownUnneededDuration { seconds: 90 } scaleDownUnreadyDuration { seconds: 7 } "
      "MaxNodeProvisionDuration { seconds: 900 } }";
  // As 1.28 sends them, with no provision time, and as 1.35 does.
  for (const char* durations :
       {"scaleDownUnreadyTime { duration: 7000000000 }",
        "scaleDownUnreadyDuration { seconds: 7 } MaxNodeProvisionDuration { seconds: 900 }"}) {
    EXPECT_EQ(
        call(
            &Stub::NodeGroupGetOptions,
            "id: 'slow' defaults { scaleDownUtilizationThreshold: 0.6 ignoreDaemonSetsUtilization: true "s +
                durations + "}"),
        complete);
  }
}

TEST_F(Grpc, PricesComeForOldAndNewRequests) {
  const std::string copyOfTemplate =
      "node { annotations { key: 'gpuscale/node-group' value: 't4' } } ";
  const std::string halfHour = "startTimestamp { seconds: 100 } endTimestamp { seconds: 1900 }";
  const std::string oldHour = "startTime { seconds: 100 } endTime { seconds: 3700 }";
  EXPECT_EQ(call(&Stub::PricingNodePrice, copyOfTemplate + halfHour), "price: 2");
  EXPECT_EQ(call(&Stub::PricingNodePrice, "node { providerID: 'gpuscale://t4/t4-0' }" + oldHour),
            "price: 4");
  EXPECT_EQ(call(&Stub::PricingNodePrice, "node { providerID: 'gpuscale://slow/slow-0' }"),
            "error 9: slow has no pricePerHour");

  // spec (2) { containers (2) { resources (8) { requests (2) { "cpu": "2" } } } }
  const std::string twoCores = R"('\x12\x10\x12\x0e\x42\x0c\x12\x0a\x0a\003cpu\x12\x03\x0a\0012' )";
  EXPECT_EQ(call(&Stub::PricingPodPrice, "pod_bytes: " + twoCores + halfHour), "price: 0.5");
  EXPECT_EQ(call(&Stub::PricingPodPrice, "pod: " + twoCores + oldHour), "price: 1");
  EXPECT_THAT(call(&Stub::PricingPodPrice, R"(pod_bytes: '\xff')"), HasSubstr("error 3"));
}

TEST_F(Grpc, AnswersHealthAndReflection) {
  grpc::health::v1::HealthCheckResponse health;
  ASSERT_TRUE(health.ParseFromString(callRaw("/grpc.health.v1.Health/Check", "")));
  EXPECT_EQ(health.status(), grpc::health::v1::HealthCheckResponse::SERVING);
  // Field 7 lists the services, and field 4 asks for the file that defines a symbol.
  const std::string reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  EXPECT_THAT(callRaw(reflection, "\x3a\x01*"), HasSubstr("externalgrpc.CloudProvider"));
  EXPECT_THAT(callRaw(reflection, "\x22\x15grpc.health.v1.Health"),
              HasSubstr("HealthCheckRequest"));
}

TEST_F(Grpc, RequestsThatAreMalformedOrTooLargeGetAStatus) {
  std::string huge;
  huge.resize(65U << 20U, 'x');
  EXPECT_EQ(callProviderRaw("NodeGroupNodes", huge), "error 8");
  EXPECT_THAT(callProviderRaw("NodeGroupNodes", "\x0a\x02\xff\xfe"), testing::StartsWith("error"));
  EXPECT_EQ(callProviderRaw("Unknown", ""), "error 12");
  EXPECT_THAT(targetOf(huge.substr(0, 1U << 20U)),
              AllOf(HasSubstr("error 5"), SizeIs(testing::Lt(200))));

  // Each method gets noise, and good requests with a byte changed.
  const std::vector<std::string> good = {
      "\x0a\x02t4", "\x08\x01\x12\x02t4", "\x0a\x02t4\x12\x02\x1a\x00"s,
      "\x0a\x14\x0a\x12gpuscale://t4/t4-0\x12\x02t4", "\x22\x04\x12\x02\x12\x00"s};
  const auto* service = wire::NodeGroup::descriptor()->file()->service(0);
  Random random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = good[random.below(good.size())];
    for (std::size_t i = random.below(4); i > 0; --i)
      bytes[random.below(bytes.size())] = static_cast<char>(random.next());
    ASSERT_NE(callProviderRaw(service->method(round % service->method_count())->name(), bytes),
              "error 14");
  }
  EXPECT_EQ(call(&Stub::Refresh), "");
}

TEST_F(Grpc, ASecondDaemonCannotShareThePort) {
  const Finished second = gpuscale({"serve", "--listen", daemon().address()});
  EXPECT_EQ(second.status, 3);
  EXPECT_THAT(second.errors, HasSubstr("cannot listen on"));
  EXPECT_EQ(daemon().stop(SIGINT), 0);
}

}  // namespace
}  // namespace gpuscale::test
