#include "simulator/live/live_cloud.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;

provider::NodeGroups withoutFaults(provider::NodeGroups groups) {
  for (provider::NodeGroup& group : groups.groups) group.faults.clear();
  return groups;
}

}  // namespace

LiveCloud::LiveCloud(kwok::RealClock& clock, kwok::Cluster& cluster, Waiter& waiter,
                     const Scenario& scenario, const LiveOptions& options)
    : clock_(&clock),
      cluster_(&cluster),
      waiter_(&waiter),
      scenario_(&scenario),
      options_(&options) {
  if (options.autoscales) return;
  if (!options.tls && !options.insecure) provider::refuseOpenProvider(options.listen);
  const auto onCall = [this](const char* method, const char* code, Duration /*took*/) {
    if (method == std::string_view("Refresh") && code == std::string_view("OK")) ++refreshes_;
  };
  server_ = std::make_unique<provider::Server>(
      clock, provider::ServerOptions{options.listen, options.tls, onCall});
  log::info("waiting for cluster-autoscaler on " + server_->address());
}

LiveCloud::~LiveCloud() {
  if (!server_) return;
  bool hasStopped = false;
  server_->stop([&] {
    hasStopped = true;
    clock_->stop();
  });
  while (!hasStopped) clock_->run();
}

void LiveCloud::claimGroups() {
  const auto refuse = [](const std::string& what) {
    throw SystemError(
        fmt::format("the cluster has {} already, of a daemon or of a run that was killed; delete "
                    "it, or rename the group",
                    what));
  };
  for (const kube::ObjectPtr& node : waiter_->list(*cluster_, Kind::kNode)) {
    if (isOurs(*kube::as<kube::Node>(node))) refuse("the node " + node->meta.name);
  }
  for (const provider::NodeGroup& group : scenario_->groups.groups) {
    const kube::Key key{options_->ns, provider::recordNameOf(group)};
    const kwok::Status status = waiter_->forCall([&](kwok::Done done) {
      cluster_->get(Kind::kConfigMap, key, kwok::statusOnly(std::move(done)));
    });
    if (status.ok()) refuse("the ConfigMap " + key.toString());
  }
}

void LiveCloud::awaitAutoscaler() {
  if (scenario_->groups.hasDraDevices()) {
    for (const auto& known : scenario_->groups.deviceClasses())
      newClasses_.insert(known->meta.name);
    for (const auto& there : waiter_->list(*cluster_, Kind::kDeviceClass))
      newClasses_.erase(there->meta.name);
  }
  nodeKeeper_.emplace(*clock_, *cluster_);
  podRunner_.emplace(*clock_, *cluster_, kwok::PodRunnerOptions{.jobRunTime = std::nullopt});
  vgpuHandshake_.emplace(*clock_, *cluster_);
  open(withoutFaults(scenario_->groups), server_ != nullptr, {});
  const auto isReady = [this] {
    const provider::Primer* primer = provider_->primer();
    return (!server_ || refreshes_ > 0) && (primer == nullptr || primer->isIdle()) &&
           std::ranges::all_of(provider_->pools(),
                               [](const auto& pool) { return pool.unregistered().empty(); });
  };
  if (waiter_->until(isReady, options_->patience)) return;
  const std::string waited = formatDuration(options_->patience);
  throw SystemError(server_ && refreshes_ == 0
                        ? fmt::format("no cluster-autoscaler has called {} in {}; point its cloud "
                                      "config there, or give --autoscale",
                                      server_->address(), waited)
                        : "the groups' first nodes were not in place in " + waited);
}

/// As in the daemon, new groups are taken up by a new provider.
void LiveCloud::begin(Witness& witness, Warnings& warnings) {
  if (server_)
    waiter_->forCall([this](const kwok::Done& done) { server_->pause([done] { done({}); }); });
  open(scenario_->groups, false, witness.observer());
  if (!options_->autoscales) return;
  autoscaler::LoopOptions loop{scenario_->settings, scenario_->seed, witness.narrator(), true,
                               [&warnings](const std::string& message) { warnings.add(message); }};
  if (!loop.settings.configNamespace)
    loop.settings.configNamespace = autoscaler::kDefaultConfigNamespace;
  loop_.emplace(*clock_, *cluster_, *provider_, std::move(loop));
  waiter_->forSuccess("watch the cluster",
                      [this](kwok::Done done) { cluster_->whenSynced(std::move(done)); });
  loop_->start();
}

void LiveCloud::open(provider::NodeGroups groups, bool primes, provider::Observer observer) {
  hasOpened_ = true;
  provider_.reset();
  provider_ = std::make_unique<provider::Provider>(
      *clock_, *cluster_, std::move(groups),
      provider::ProviderOptions{.ns = options_->ns,
                                .primes = primes,
                                .uuids = gpu::NodeDevices::Uuids::kUnique,
                                .seed = scenario_->seed,
                                .observer = std::move(observer)});
  waiter_->forSuccess("use the cluster",
                      [this](kwok::Done done) { provider_->start(std::move(done)); });
  if (server_) server_->serve(*provider_);
}

bool LiveCloud::isOurs(const kube::Node& node) const {
  return kwok::isFake(node) &&
         std::ranges::any_of(scenario_->groups.groups, [&](const auto& group) {
           return node.providerId.starts_with(
               fmt::format("{}{}/", kwok::kProviderIdScheme, group.name));
         });
}

void LiveCloud::close() {
  loop_.reset();
  if (server_) server_->refuse("the scenario is over");
  provider_.reset();
}

bool LiveCloud::sweep() {
  if (!hasOpened_) return true;
  std::vector<kube::ObjectPtr> doomed;
  std::vector kinds = {Kind::kNode};
  if (scenario_->groups.hasDraDevices())
    kinds.insert(kinds.end(), {Kind::kResourceSlice, Kind::kDeviceClass});
  for (const Kind kind : kinds) {
    std::ranges::copy_if(waiter_->list(*cluster_, kind), std::back_inserter(doomed),
                         std::bind_front(&LiveCloud::isLeftOver, this));
  }
  const bool isClear = doomed.empty();
  for (const provider::NodeGroup& group : scenario_->groups.groups) {
    const auto record = std::make_shared<kube::ConfigMap>();
    record->meta = {.name = provider::recordNameOf(group), .ns = options_->ns};
    doomed.push_back(record);
  }
  waiter_->forSuccess("delete the nodes", [&](const kwok::Done& done) {
    const kwok::Done oneDone = kwok::joinAll(doomed.size(), done);
    for (const kube::ObjectPtr& object : doomed) {
      cluster_->remove(*object, kwok::Cluster::Grace::kNone, [oneDone](const kwok::Status& status) {
        oneDone(status.ignoringNotFound());
      });
    }
  });
  return isClear;
}

bool LiveCloud::isLeftOver(const kube::ObjectPtr& object) {
  if (object->kind == Kind::kDeviceClass) return newClasses_.contains(object->meta.name);
  if (object->kind == Kind::kResourceSlice)
    return deletedNodes_.contains(kube::as<kube::ResourceSlice>(object)->nodeName);
  if (!isOurs(*kube::as<kube::Node>(object))) return false;
  deletedNodes_.insert(object->meta.name);
  return true;
}

}  // namespace gpuscale::simulator
