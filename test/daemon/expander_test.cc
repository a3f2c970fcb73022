#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "base/document/text_file.h"
#include "kube/codec/protobuf.h"
#include "proto/expander.grpc.pb.h"
#include "proto/kubernetes.pb.h"
#include "test/support/certificate.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using grpcplugin::BestOptionsRequest;

std::string gpuPod(const std::string& gpus, const std::string& image = "") {
  proto::Pod pod;
  proto::Container& container = *pod.mutable_spec()->add_containers();
  container.set_name(image);
  (*container.mutable_resources()->mutable_limits())[kube::kNvidiaGpu].set_text(gpus);
  return pod.SerializeAsString();
}

/// An option of one node for each of `groups`, in the new form.
BestOptionsRequest requestFor(const std::vector<std::string>& groups, const std::string& pod) {
  BestOptionsRequest request;
  for (const std::string& group : groups) {
    grpcplugin::Option& option = *request.add_options();
    option.set_node_group_id(group);
    option.set_node_count(1);
    option.add_pod_bytes(pod);
  }
  return request;
}

class Expander : public testing::Test {
 protected:
  /// The groups of the answer, or the message of an INVALID_ARGUMENT.
  std::string ask(const BestOptionsRequest& request) {
    grpc::ChannelArguments direct;
    direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    const auto stub = grpcplugin::Expander::NewStub(grpc::CreateCustomChannel(
        expanderAddressOf(daemon), grpc::SslCredentials({readTextFile(certificate.path())}),
        direct));
    grpc::ClientContext context;
    grpcplugin::BestOptionsResponse response;
    const grpc::Status status = stub->BestOptions(&context, request, &response);
    if (status.error_code() == grpc::StatusCode::INVALID_ARGUMENT) return status.error_message();
    EXPECT_TRUE(status.ok()) << status.error_message();
    std::string groups;
    for (const grpcplugin::Option& option : response.options()) groups += option.node_group_id();
    return groups;
  }

  TempDir files;
  Certificate certificate;
  Daemon daemon{certificate.withExpander({"-g", files.write("groups.yaml", groupFile(R"(
- {name: dear, maxSize: 9, pricePerHour: 9, resources: {cpu: 8, memory: 8Gi}, gpu: {model: T4, count: 4}}
- {name: cheap, maxSize: 9, pricePerHour: 1, resources: {cpu: 8, memory: 8Gi}, gpu: {model: T4, count: 1}})"))})};
};

TEST_F(Expander, AnswersWithOneGroupUnlessItIsOfferedNone) {
  EXPECT_EQ(ask(requestFor({"dear", "cheap"}, gpuPod("1"))), "cheap");
  EXPECT_THAT(daemon.log(), HasSubstr("passed over dear: the price of a unit of work would be 9"));
  EXPECT_EQ(ask(requestFor({"unknown"}, "")), "unknown");
  EXPECT_EQ(ask({}), "");
  std::string padding;
  padding.resize(40'000'000, 'x');
  EXPECT_EQ(ask(requestFor({"dear", "cheap"}, gpuPod("1", padding))), "cheap");
}

TEST_F(Expander, JudgesAnotherProvidersGroupsByTheirTemplatesInEitherForm) {
  BestOptionsRequest request = requestFor({"a", "b"}, gpuPod("1"));
  for (const auto& [name, gpus] : {std::pair("a", "8"), std::pair("b", "2")}) {
    const auto like = parse<kube::Node>(node(name, std::string("nvidia.com/gpu: ") + gpus));
    like->capacity = like->allocatable;
    (*request.mutable_node_bytes_map())[name] = kube::toProtobuf(*like);
  }
  EXPECT_EQ(ask(request), "b");
  request.mutable_node_map()->swap(*request.mutable_node_bytes_map());
  for (auto& option : *request.mutable_options())
    option.mutable_pod()->Swap(option.mutable_pod_bytes());
  EXPECT_EQ(ask(request), "b");
  EXPECT_THAT(daemon.log(), Not(HasSubstr("would be 8")));  // It has seen the pod both times.
}

TEST_F(Expander, RefusesAMalformedPodAndCarriesOn) {
  for (const std::string& pod : {std::string("\xff\xff"), gpuPod("many")})
    EXPECT_THAT(ask(requestFor({"dear"}, pod)), HasSubstr("is not a core/v1 Pod"));
  EXPECT_EQ(ask(requestFor({"dear"}, gpuPod("1"))), "dear");
}

TEST_F(Expander, DoesNotStartWithoutAGoodCertificateKeyAndPort) {
  const auto outcome = [](const std::string& address, const std::string& cert,
                          const std::string& key) {
    std::vector<std::string> arguments = {
        "serve", "--listen", "127.0.0.1:0", "--expander-listen", address, "--expander-cert", cert};
    if (!key.empty()) arguments.insert(arguments.end(), {"--expander-key", key});
    const Finished run = gpuscale(arguments);
    return std::pair(run.status, run.errors);
  };
  const std::string any = "127.0.0.1:0";
  const std::string cert = certificate.path();
  const std::string key = certificate.key();
  EXPECT_THAT(outcome(any, cert, ""), Pair(2, HasSubstr("--expander-key")));
  EXPECT_THAT(outcome(any, cert, files.path() / "absent.pem"), Pair(2, HasSubstr("absent.pem")));
  EXPECT_THAT(outcome(any, key, key), Pair(2, HasSubstr("expected a PEM certificate")));
  EXPECT_THAT(outcome(any, cert, cert), Pair(2, HasSubstr("expected a PEM private key")));
  EXPECT_THAT(outcome(any, cert, Certificate().key()), Pair(2, HasSubstr("is not the key")));
  // With no certificate, so that it would not listen there even if the check were broken.
  EXPECT_THAT(outcome("0.0.0.0:0", key, key), Pair(2, HasSubstr("--insecure")));
  EXPECT_THAT(outcome(expanderAddressOf(daemon), cert, key), Pair(3, HasSubstr("in use")));
}

}  // namespace
}  // namespace gpuscale::test
