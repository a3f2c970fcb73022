#include "provider/grpc/server.h"

#include <thread>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "base/error.h"
#include "base/text.h"
#include "proto/health.pb.h"
#include "provider/grpc/service.h"

namespace gpuscale::provider {
namespace {

constexpr const char* kServiceName =
    "clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider";

/// One DeleteNodes may carry thousands of nodes with all their labels.
constexpr int kMaxRequestBytes = 64 * 1024 * 1024;

/// An empty host means every interface.
std::string hostOf(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const auto port = parseInteger(address.substr(colon + 1));
  if (colon == std::string::npos || !port || *port < 0 || *port > 65535) {
    throw InputError("expected an address such as 127.0.0.1:8086, got " + quote(address));
  }
  return colon == 0 ? "[::]" : address.substr(0, colon);
}

}  // namespace

struct Server::State {
  kwok::RealClock* clock = nullptr;
  bool isReady = false;
  std::string address;
  std::shared_ptr<grpc::Service> service;
  std::unique_ptr<grpc::Server> server;
  std::jthread stopper;
};

Server::Server(kwok::RealClock& clock, Provider& provider, const std::string& address)
    : state_(std::make_unique<State>()) {
  const std::string host = hostOf(address);
  state_->clock = &clock;
  state_->service = makeCloudProviderService(clock, provider, state_->isReady);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::health::v1::HealthCheckRequest::descriptor();  // Links its schema in, for reflection.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Otherwise a second daemon would share the port without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  int port = 0;
  builder.AddListeningPort(host + address.substr(address.rfind(':')),
                           grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(state_->service.get());
  state_->server = builder.BuildAndStart();
  if (!state_->server || port == 0) {
    throw SystemError(fmt::format("cannot listen on {}; is the port in use?", address));
  }
  state_->address = fmt::format("{}:{}", host, port);
  state_->server->GetHealthCheckService()->SetServingStatus(kServiceName, false);
  state_->server->GetHealthCheckService()->SetServingStatus(false);
}

Server::~Server() = default;

const std::string& Server::address() const {
  return state_->address;
}

void Server::setReady() {
  state_->isReady = true;
  state_->server->GetHealthCheckService()->SetServingStatus(true);
}

void Server::stop(kwok::Task stopped) {
  if (state_->stopper.joinable()) return;
  // Shutdown waits for the calls under way, and they need the loop.
  state_->stopper = std::jthread([state = state_.get(), stopped = std::move(stopped)] {
    const std::chrono::system_clock::time_point deadline =
        state->clock->now() + std::chrono::seconds(2);
    state->server->Shutdown(deadline);
    state->clock->post(stopped);
  });
}

bool isLoopback(const std::string& address) {
  const std::string host = hostOf(address);
  in_addr ipv4{};
  const bool isIpv4 = inet_pton(AF_INET, host.c_str(), &ipv4) == 1;
  return host == "localhost" || host == "[::1]" || (isIpv4 && host.starts_with("127."));
}

}  // namespace gpuscale::provider
