#include "daemon/cloud.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/log.h"

namespace gpuscale::daemon {

using kwok::Status;

constexpr Duration kRetryInterval = std::chrono::seconds(1);

Cloud::Cloud(kwok::Clock& clock, kwok::Cluster& cluster, provider::Server& server, Options& options,
             std::optional<provider::NodeGroups> edited, Hooks hooks)
    : clock_(&clock),
      cluster_(&cluster),
      server_(&server),
      options_(&options),
      hooks_(std::move(hooks)),
      reopen_(clock, [this] { open(); }),
      retryReload_(clock, [this] { tryReload(); }) {
  // An earlier leader may have taken the edit, and the old groups would undo that.
  if (edited) fallback_ = std::exchange(options.groups, *std::move(edited));
  open();
}

void Cloud::offer(std::optional<provider::NodeGroups> groups) {
  offered_ = std::move(groups);
  isOfferNew_ = true;
  lastRefusal_.clear();
  tryReload();
}

void Cloud::freeze() {
  isFrozen_ = true;
  reopen_.cancel();
  loop_.reset();
}

void Cloud::open() {
  isServing_ = false;
  loop_.reset();
  provider_.reset();
  provider_ = std::make_unique<provider::Provider>(*clock_, *cluster_, options_->groups,
                                                   options_->provider);
  if (options_->autoscale) {
    loop_.emplace(
        *clock_, *cluster_, *provider_,
        autoscaler::LoopOptions{.settings = *options_->autoscale,
                                .seed = options_->provider.seed,
                                .narrator = [](autoscaler::Topic /*topic*/,
                                               const std::string& line) { log::info(line); },
                                .runsWhenIdle = true,
                                .warn = log::warning});
  }
  provider_->start([this](const Status& status) { onOpened(status); });
}

void Cloud::onOpened(const Status& status) {
  if (isFrozen_) return;
  const auto isLeftBehind = [&](const std::string& group) {
    return fallback_ && fallback_->find(group) != nullptr;
  };
  if (fallback_ && std::ranges::any_of(provider_->strayGroups(), isLeftBehind)) {
    provider::NodeGroups edited = std::exchange(options_->groups, *std::move(fallback_));
    fallback_.reset();
    offer(std::move(edited));
    reopen_.runBy(clock_->now());
  } else if (status.ok()) {
    isServing_ = isReady_ = true;
    server_->serve(*provider_);
    if (loop_) loop_->start();
    for (const std::string& group : provider_->strayGroups())
      log::warning(fmt::format(
          "the cluster has nodes of the group {}, which is not in the file; they stay as they are",
          group));
    if (std::exchange(fallback_, std::nullopt)) hooks_.onReload("");
    if (!std::exchange(hasServed_, true)) hooks_.onStart(status);
  } else if (fallback_ && status.code != Status::Code::kUnavailable &&
             status.code != Status::Code::kRefused) {
    options_->groups = std::move(*fallback_);
    fallback_.reset();
    hooks_.onReload(status.message);
    reopen_.runBy(clock_->now());
  } else {
    isReady_ = false;
    server_->refuse("gpuscale cannot use the cluster: " + status.message);
    reopen_.runBy(clock_->now() + (2 * kRetryInterval));
    if (hasServed_)
      return log::warning("cannot use the cluster, and will try again: " + status.message);
    hooks_.onStart(status);
  }
}

void Cloud::tryReload() {
  if (!offered_ || isFrozen_) return;
  retryReload_.runBy(clock_->now() + kRetryInterval);
  if (!isServing_ || isReloading_ || !mayTake(*offered_)) return;
  isReloading_ = true;
  isOfferNew_ = false;
  preflight(*offered_, lifetime_.guard([this](const Status& status) {
    if (status.ok() && !isFrozen_) return server_->pause(lifetime_.guard([this] { swap(); }));
    isReloading_ = false;
    if (status.code != Status::Code::kDenied || isOfferNew_) return;
    offered_.reset();
    hooks_.onReload(status.message);
  }));
}

/// The old groups are given up only for a cluster that answers, and that lets the new ones watch
/// what they need: a watch can't be taken back.
void Cloud::preflight(const provider::NodeGroups& groups, const kwok::Done& done) {
  std::vector<kube::Kind> kinds;
  if (groups.hasDraDevices() && !options_->groups.hasDraDevices()) {
    kinds = {kube::Kind::kResourceSlice, kube::Kind::kDeviceClass};
    if (options_->metricsListen) kinds.push_back(kube::Kind::kResourceClaim);
  }
  const kwok::Done oneDone = kwok::joinAll(kinds.size() + 1, done);
  cluster_->version(
      [oneDone](const Status& status, kube::Version /*version*/) { oneDone(status); });
  for (const kube::Kind kind : kinds)
    cluster_->list(kind, [oneDone](const Status& status, const auto& /*objects*/) {
      oneDone(status.ignoringNotFound());
    });
}

bool Cloud::mayTake(const provider::NodeGroups& groups) {
  const auto& pools = provider_->pools();
  const auto kept = std::ranges::find_if(pools, [&](const provider::Pool& pool) {
    return groups.find(pool.group().name) == nullptr && !pool.isEmpty();
  });
  if (kept == pools.end()) return true;
  const std::string& name = kept->group().name;
  if (std::exchange(lastRefusal_, name) != name) {
    hooks_.onReload(fmt::format(
        "the group {} can't be removed while it has nodes ({} now); the edit waits for them to go",
        name, std::max(kept->targetSize(), kept->nodeCount())));
  }
  return false;
}

void Cloud::swap() {
  isReloading_ = false;
  if (!offered_ || isOfferNew_ || !mayTake(*offered_)) return server_->serve(*provider_);
  fallback_ = std::exchange(options_->groups, std::move(*offered_));
  offered_.reset();
  open();
}

}  // namespace gpuscale::daemon
