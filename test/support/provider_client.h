#pragma once

#include <future>
#include <memory>
#include <string>

#include <fmt/format.h>
#include <google/protobuf/text_format.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "proto/externalgrpc.grpc.pb.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

namespace wire = clusterautoscaler::cloudprovider::v1::externalgrpc;
using Stub = wire::CloudProvider::Stub;

/// A real gRPC client of the daemon, on a connection of its own. Requests and replies are in
/// protobuf's text format.
class ProviderClient {
 public:
  explicit ProviderClient(const std::string& address,
                          const std::shared_ptr<grpc::ChannelCredentials>& credentials =
                              grpc::InsecureChannelCredentials()) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    channel_ = grpc::CreateCustomChannel(address, credentials, arguments);
  }

  /// The reply as text, or the status code and message of a failure.
  template <typename Request, typename Response>
  std::string call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                   const std::string& text = "") {
    Request request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request)) << text;
    grpc::ClientContext context;
    Response response;
    const grpc::Status status = std::invoke(method, Stub(channel_), &context, request, &response);
    if (status.ok()) return response.ShortDebugString();
    return fmt::format("error {}: {}", static_cast<int>(status.error_code()),
                       status.error_message());
  }

  /// A call by bytes alone, which owes nothing to the project's schema.
  std::string callRaw(const std::string& path, const std::string& bytes) {
    const grpc::Slice slice(bytes);
    const grpc::ByteBuffer request(&slice, 1);
    grpc::ByteBuffer response;
    grpc::ClientContext context;
    std::promise<grpc::Status> finished;
    grpc::GenericStub(channel_).UnaryCall(
        &context, path, {}, &request, &response,
        [&](const grpc::Status& status) { finished.set_value(status); });
    if (const grpc::Status status = finished.get_future().get(); !status.ok())
      return fmt::format("error {}", static_cast<int>(status.error_code()));
    grpc::Slice reply;
    std::ignore = response.DumpToSingleSlice(&reply);
    return {reply.begin(), reply.end()};
  }

  std::string callProviderRaw(const std::string& method, const std::string& bytes) {
    return callRaw("/clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider/" + method,
                   bytes);
  }

  std::string increase(const std::string& group, int delta) {
    return call(&Stub::NodeGroupIncreaseSize, fmt::format("id: '{}' delta: {}", group, delta));
  }

  std::string remove(const std::string& group, std::int64_t number) {
    return call(
        &Stub::NodeGroupDeleteNodes,
        fmt::format("id: '{0}' nodes {{providerID: 'gpuscale://{0}/{0}-{1}'}}", group, number));
  }

  std::string targetOf(const std::string& group) {
    return call(&Stub::NodeGroupTargetSize, "id: '" + group + "'");
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace gpuscale::test
