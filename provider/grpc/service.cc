#include "provider/grpc/service.h"

#include <fmt/format.h>

#include "base/log.h"
#include "base/text.h"
#include "kube/codec/protobuf.h"
#include "proto/externalgrpc.grpc.pb.h"
#include "provider/groups/pricing.h"
#include "provider/grpc/options.h"

namespace gpuscale::provider {
namespace {

using kwok::Done;
using kwok::Status;
using Code = Status::Code;
using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

/// `extra` nodes are counted in the group's size that are no instances of it.
void describe(const Pool& pool, std::int64_t extra, wire::NodeGroup& out) {
  const NodeGroup& group = pool.group();
  out.set_id(group.name);
  out.set_minsize(static_cast<std::int32_t>(group.minSize + extra));
  out.set_maxsize(static_cast<std::int32_t>(group.maxSize + extra));
  out.set_debug(fmt::format("{} ({}:{})", group.name, group.minSize, group.maxSize));
}

void describe(const Instance& instance, wire::Instance& out) {
  constexpr std::int32_t kOutOfResourcesClass = 1;
  constexpr std::int32_t kOtherErrorClass = 99;
  out.set_id(instance.providerId);
  wire::InstanceStatus& status = *out.mutable_status();
  status.set_instancestate(wire::InstanceStatus::instanceCreating);
  if (instance.state == Instance::State::kRunning) {
    status.set_instancestate(wire::InstanceStatus::instanceRunning);
  } else if (instance.state == Instance::State::kDeleting) {
    status.set_instancestate(wire::InstanceStatus::instanceDeleting);
  } else if (!instance.error.empty()) {
    status.mutable_errorinfo()->set_errorcode(instance.isOutOfStock ? "OutOfStock"
                                                                    : "NodeRejected");
    status.mutable_errorinfo()->set_errormessage(instance.error);
    status.mutable_errorinfo()->set_instanceerrorclass(instance.isOutOfStock ? kOutOfResourcesClass
                                                                             : kOtherErrorClass);
  }
}

/// Answers a pricing request for something that costs `perHour`.
template <typename Request, typename Response>
Status charge(const Request& request, double perHour, Response& response) {
  const auto& start = request.has_starttimestamp() ? request.starttimestamp() : request.starttime();
  const auto& end = request.has_endtimestamp() ? request.endtimestamp() : request.endtime();
  const double seconds = static_cast<double>(end.seconds()) - static_cast<double>(start.seconds()) +
                         ((static_cast<double>(end.nanos()) - start.nanos()) / 1e9);
  if (seconds < 0) return {Code::kInvalid, "the period ends before it starts"};
  response.set_price(perHour * (seconds / 3600));
  return {};
}

/// `done`, after a line in the log about how the resize of `pool` ended.
Done logged(const Pool& pool, std::string action, Done done) {
  return [&pool, action = std::move(action), done = std::move(done)](const Status& status) {
    if (status.ok()) {
      log::info(
          fmt::format("{}: {}; target size {}", pool.group().name, action, pool.targetSize()));
    } else {
      log::warning(fmt::format("{}: {} failed: {}", pool.group().name, action, status.message));
    }
    done(status);
  };
}

/// How many priming nodes the caller takes for nodes of `pool`.
std::int64_t primingNodes(Provider& provider, const Context& context, const Pool& pool) {
  const Primer* primer = provider.primer();
  return primer != nullptr && primer->shows(context.peer(), pool) ? 1 : 0;
}

/// The autoscaler prices copies of a template, which have its annotations and no providerID.
const NodeGroup* groupToPrice(const NodeGroups& groups, const wire::ExternalGrpcNode& node) {
  if (const auto id = parseProviderId(node.providerid())) return groups.find(id->group);
  const auto named = node.annotations().find(kGroupAnnotation);
  return named == node.annotations().end() ? nullptr : groups.find(named->second);
}

class Service final : public wire::CloudProvider::CallbackService {
 public:
  explicit Service(Dispatcher& dispatcher) : calls_(&dispatcher) {}

  Reactor* NodeGroups(Context* context, const wire::NodeGroupsRequest* /*request*/,
                      wire::NodeGroupsResponse* response) override {
    return calls_->run(
        context, __func__, [context, response](Provider& provider, const Done& done) {
          for (const Pool& pool : provider.pools()) {
            describe(pool, primingNodes(provider, *context, pool), *response->add_nodegroups());
          }
          done({});
        });
  }

  Reactor* NodeGroupForNode(Context* context, const wire::NodeGroupForNodeRequest* request,
                            wire::NodeGroupForNodeResponse* response) override {
    return calls_->run(context, __func__,
                       [context, request, response](Provider& provider, const Done& done) {
                         wire::NodeGroup& group = *response->mutable_nodegroup();
                         const std::string& id = request->node().providerid();
                         const Pool* pool = provider.ownerOf(id);
                         if (pool == nullptr && provider.primer() != nullptr) {
                           pool = provider.primer()->shownOwnerOf(context->peer(), id);
                         }
                         if (pool != nullptr)
                           describe(*pool, primingNodes(provider, *context, *pool), group);
                         done({});
                       });
  }

  Reactor* PricingNodePrice(Context* context, const wire::PricingNodePriceRequest* request,
                            wire::PricingNodePriceResponse* response) override {
    return calls_->run(context, __func__,
                       [request, response](Provider& provider, const Done& done) {
                         const NodeGroup* group = groupToPrice(provider.groups(), request->node());
                         if (group == nullptr)
                           return done({Code::kNotFound, "the node belongs to no group"});
                         if (!group->pricePerHour)
                           return done({Code::kRefused, group->name + " has no pricePerHour"});
                         done(charge(*request, *group->pricePerHour, *response));
                       });
  }

  Reactor* PricingPodPrice(Context* context, const wire::PricingPodPriceRequest* request,
                           wire::PricingPodPriceResponse* response) override {
    return calls_->run(
        context, __func__, [request, response](Provider& provider, const Done& done) {
          const auto spec = kube::podResourcesFromProtobuf(
              request->pod_bytes().empty() ? request->pod() : request->pod_bytes());
          if (!spec) return done({Code::kInvalid, "expected an encoded core/v1 Pod"});
          const auto perHour = podPricePerHour(provider.groups(), spec->totalRequests());
          if (!perHour)
            return done({Code::kRefused, "no group with a price has the pod's resources"});
          done(charge(*request, *perHour, *response));
        });
  }

  Reactor* GPULabel(Context* context, const wire::GPULabelRequest* /*request*/,
                    wire::GPULabelResponse* response) override {
    return calls_->run(context, __func__, [response](Provider& provider, const Done& done) {
      response->set_label(provider.groups().gpuLabel);
      done({});
    });
  }

  Reactor* GetAvailableGPUTypes(Context* context,
                                const wire::GetAvailableGPUTypesRequest* /*request*/,
                                wire::GetAvailableGPUTypesResponse* response) override {
    return calls_->run(context, __func__, [response](Provider& provider, const Done& done) {
      for (const NodeGroup& group : provider.groups().groups) {
        const std::string* type = group.hardware.meta.labels.find(provider.groups().gpuLabel);
        if (type != nullptr) (*response->mutable_gputypes())[*type] = {};
      }
      done({});
    });
  }

  /// Nodes outlive the autoscaler, as they would in a cloud.
  Reactor* Cleanup(Context* context, const wire::CleanupRequest* /*request*/,
                   wire::CleanupResponse* /*response*/) override {
    return calls_->run(context, __func__,
                       [](const Provider& /*provider*/, const Done& done) { done({}); });
  }

  /// Watches keep the provider fresh, so this only marks the start of the caller's loop.
  Reactor* Refresh(Context* context, const wire::RefreshRequest* /*request*/,
                   wire::RefreshResponse* /*response*/) override {
    return calls_->run(context, __func__, [context](Provider& provider, const Done& done) {
      if (Primer* primer = provider.primer()) primer->onRefresh(context->peer());
      done({});
    });
  }

  Reactor* NodeGroupTargetSize(Context* context, const wire::NodeGroupTargetSizeRequest* request,
                               wire::NodeGroupTargetSizeResponse* response) override {
    return calls_->runOnPool(
        context, __func__, request->id(),
        [context, response](Provider& provider, const Pool& pool, const Done& done) {
          response->set_targetsize(static_cast<std::int32_t>(
              pool.targetSize() + primingNodes(provider, *context, pool)));
          done({});
        });
  }

  Reactor* NodeGroupIncreaseSize(Context* context,
                                 const wire::NodeGroupIncreaseSizeRequest* request,
                                 wire::NodeGroupIncreaseSizeResponse* /*response*/) override {
    return calls_->runOnPool(
        context, __func__, request->id(),
        [delta = request->delta()](auto& /*provider*/, Pool& pool, const Done& done) {
          pool.increase(delta, logged(pool, fmt::format("IncreaseSize({})", delta), done));
        });
  }

  Reactor* NodeGroupDeleteNodes(Context* context, const wire::NodeGroupDeleteNodesRequest* request,
                                wire::NodeGroupDeleteNodesResponse* /*response*/) override {
    return calls_->runOnPool(
        context, __func__, request->id(),
        [request](auto& /*provider*/, Pool& pool, const Done& done) {
          std::vector<std::string> ids;
          for (const wire::ExternalGrpcNode& node : request->nodes())
            ids.push_back(node.providerid());
          const std::string which =
              ids.size() == 1 ? quote(ids.front()) : counted(std::ssize(ids), "node");
          pool.remove(ids, logged(pool, fmt::format("DeleteNodes({})", which), done));
        });
  }

  Reactor* NodeGroupDecreaseTargetSize(
      Context* context, const wire::NodeGroupDecreaseTargetSizeRequest* request,
      wire::NodeGroupDecreaseTargetSizeResponse* /*response*/) override {
    const std::int64_t delta = request->delta();
    return calls_->runOnPool(
        context, __func__, request->id(),
        [delta](auto& /*provider*/, Pool& pool, const Done& done) {
          pool.withdraw(-delta, logged(pool, fmt::format("DecreaseTargetSize({})", delta), done));
        });
  }

  Reactor* NodeGroupNodes(Context* context, const wire::NodeGroupNodesRequest* request,
                          wire::NodeGroupNodesResponse* response) override {
    return calls_->runOnPool(context, __func__, request->id(),
                             [response](auto& /*provider*/, const Pool& pool, const Done& done) {
                               for (const Instance& instance : pool.instances())
                                 describe(instance, *response->add_instances());
                               done({});
                             });
  }

  Reactor* NodeGroupTemplateNodeInfo(Context* context,
                                     const wire::NodeGroupTemplateNodeInfoRequest* request,
                                     wire::NodeGroupTemplateNodeInfoResponse* response) override {
    return calls_->runOnPool(context, __func__, request->id(),
                             [response](auto& /*provider*/, const Pool& pool, const Done& done) {
                               response->set_nodebytes(kube::toProtobuf(*pool.nodeTemplate()));
                               response->set_nodeinfo(response->nodebytes());
                               for (const kube::SlicePtr& slice : pool.templateSlices()) {
                                 response->add_resourceslicebytes(kube::toProtobuf(*slice));
                               }
                               done({});
                             });
  }

  /// Once any options are sent, those that the wire can't carry become zero. So none are sent for a
  /// group that overrides nothing.
  Reactor* NodeGroupGetOptions(Context* context,
                               const wire::NodeGroupAutoscalingOptionsRequest* request,
                               wire::NodeGroupAutoscalingOptionsResponse* response) override {
    return calls_->runOnPool(
        context, __func__, request->id(),
        [request, response](auto& /*provider*/, const Pool& pool, const Done& done) {
          const AutoscalingOverrides& overrides = pool.group().autoscaling;
          if (overrides != AutoscalingOverrides()) {
            *response->mutable_nodegroupautoscalingoptions() = completeOptions(overrides, *request);
          }
          done({});
        });
  }

 private:
  Dispatcher* calls_;
};

}  // namespace

std::shared_ptr<grpc::Service> makeCloudProviderService(Dispatcher& dispatcher) {
  return std::make_shared<Service>(dispatcher);
}

}  // namespace gpuscale::provider
