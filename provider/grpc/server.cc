#include "provider/grpc/server.h"

#include <thread>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>

#include "proto/health.pb.h"
#include "provider/grpc/fault_service.h"
#include "provider/grpc/listener.h"
#include "provider/grpc/service.h"
#include "provider/grpc/tls.h"

namespace gpuscale::provider {
namespace {

constexpr const char* kServiceName =
    "clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider";

/// One DeleteNodes may carry thousands of nodes with all their labels.
constexpr int kMaxRequestBytes = 64 * 1024 * 1024;

}  // namespace

struct Server::State {
  State(kwok::RealClock& loop, const RpcObserver& observer)
      : clock(&loop), dispatcher(loop, observer) {}

  void setServing(bool isServing) const {
    listener.server->GetHealthCheckService()->SetServingStatus(isServing);
  }

  kwok::RealClock* clock;
  Dispatcher dispatcher;
  std::shared_ptr<grpc::Service> cloud = makeCloudProviderService(dispatcher);
  std::shared_ptr<grpc::Service> faults = makeFaultService(dispatcher, *clock);
  Listener listener;
  std::jthread stopper;
};

Server::Server(kwok::RealClock& clock, const ServerOptions& options)
    : state_(std::make_unique<State>(clock, options.observer)) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::health::v1::HealthCheckRequest::descriptor();  // Links its schema in, for reflection.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  state_->listener =
      listen({state_->cloud.get(), state_->faults.get()}, options.address,
             options.tls ? serverCredentialsOf(*options.tls) : grpc::InsecureServerCredentials(),
             kMaxRequestBytes);
  state_->listener.server->GetHealthCheckService()->SetServingStatus(kServiceName, false);
  state_->setServing(false);
}

Server::~Server() = default;

const std::string& Server::address() const {
  return state_->listener.address;
}

void Server::serve(Provider& provider) {
  state_->dispatcher.serve(provider);
  state_->setServing(true);
}

void Server::refuse(std::string reason) {
  state_->dispatcher.refuse(std::move(reason));
  state_->setServing(false);
}

void Server::pause(kwok::Task idle) {
  state_->dispatcher.pause(std::move(idle));
}

void Server::stop(kwok::Task stopped) {
  if (state_->stopper.joinable()) return;
  refuse("gpuscale is stopping");
  state_->dispatcher.flush();
  // Shutdown waits for the calls that have just come in, and they need the loop.
  state_->stopper = std::jthread([state = state_.get(), stopped = std::move(stopped)] {
    const std::chrono::system_clock::time_point deadline =
        state->clock->now() + std::chrono::seconds(2);
    state->listener.server->Shutdown(deadline);
    state->clock->post(stopped);
  });
}

}  // namespace gpuscale::provider
