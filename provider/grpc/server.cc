#include "provider/grpc/server.h"

#include <thread>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>

#include "proto/health.pb.h"
#include "provider/grpc/listener.h"
#include "provider/grpc/service.h"

namespace gpuscale::provider {
namespace {

constexpr const char* kServiceName =
    "clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider";

/// One DeleteNodes may carry thousands of nodes with all their labels.
constexpr int kMaxRequestBytes = 64 * 1024 * 1024;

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
  state_->clock = &clock;
  state_->service = makeCloudProviderService(clock, provider, state_->isReady);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::health::v1::HealthCheckRequest::descriptor();  // Links its schema in, for reflection.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  Listener listener =
      listen(*state_->service, address, grpc::InsecureServerCredentials(), kMaxRequestBytes);
  state_->server = std::move(listener.server);
  state_->address = std::move(listener.address);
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

}  // namespace gpuscale::provider
