#include "autoscaler/expander/server.h"

#include <chrono>
#include <mutex>

#include <fmt/format.h>

#include "autoscaler/expander/request.h"
#include "base/error.h"
#include "base/text.h"
#include "proto/expander.grpc.pb.h"
#include "provider/grpc/listener.h"
#include "provider/grpc/tls.h"

namespace gpuscale::autoscaler {
namespace {

/// A request holds every pod of every option, whole.
constexpr int kMaxRequestBytes = 1024 * 1024 * 1024;

class ExpanderService final : public grpcplugin::Expander::Service {
 public:
  ExpanderService(const provider::NodeGroups& groups, ExpanderServer::Log log)
      : log_(std::move(log)) {
    setGroups(groups);
  }

  void setGroups(const provider::NodeGroups& groups) {
    const std::scoped_lock lock(mutex_);
    groups_ = std::make_shared<const provider::NodeGroups>(groups);
  }

  grpc::Status BestOptions(grpc::ServerContext* /*context*/,
                           const grpcplugin::BestOptionsRequest* request,
                           grpcplugin::BestOptionsResponse* response) override {
    if (request->options().empty()) return grpc::Status::OK;
    try {
      const auto groups = currentGroups();
      choose(decodeRequest(*request, *groups), *groups, *response->add_options());
      return grpc::Status::OK;
    } catch (const InputError& error) {
      log_(fmt::format("the expander refuses a request: {}", error.what()));
      return {grpc::StatusCode::INVALID_ARGUMENT, error.what()};
    }
  }

 private:
  std::shared_ptr<const provider::NodeGroups> currentGroups() {
    const std::scoped_lock lock(mutex_);
    return groups_;
  }

  void choose(const Tender& tender, const provider::NodeGroups& groups,
              grpcplugin::Option& answer) const {
    const estimator::Award award = judge(tender.work, tender.bids, groups.accelerators);
    const estimator::Bid& winner = tender.bids[award.winner];
    answer.set_node_group_id(winner.group);
    answer.set_node_count(static_cast<std::int32_t>(winner.nodes));
    answer.set_debug(estimator::describe(award.outbid));
    log_(printable(fmt::format("the expander chooses {}, with {}{}{}", winner.group,
                               counted(winner.nodes, "node"),
                               award.outbid.empty() ? "" : "; passed over ", answer.debug())));
  }

  ExpanderServer::Log log_;
  std::mutex mutex_;  // For groups_.
  std::shared_ptr<const provider::NodeGroups> groups_;
};

}  // namespace

struct ExpanderServer::State {
  State(const provider::NodeGroups& groups, const ExpanderEndpoint& endpoint, Log log)
      : service(groups, std::move(log)),
        listener(
            provider::listen({&service}, endpoint.address,
                             provider::serverCredentialsOf({endpoint.certificate, endpoint.key}),
                             kMaxRequestBytes)) {}

  ExpanderService service;
  provider::Listener listener;
};

ExpanderServer::ExpanderServer(const provider::NodeGroups& groups, const ExpanderEndpoint& endpoint,
                               Log log)
    : state_(std::make_unique<State>(groups, endpoint, std::move(log))) {}

ExpanderServer::~ExpanderServer() {
  // A deadline that has passed: a caller that stalls must not keep the daemon from ending.
  state_->listener.server->Shutdown(std::chrono::system_clock::time_point());
}

void ExpanderServer::setGroups(const provider::NodeGroups& groups) {
  state_->service.setGroups(groups);
}

const std::string& ExpanderServer::address() const {
  return state_->listener.address;
}

}  // namespace gpuscale::autoscaler
