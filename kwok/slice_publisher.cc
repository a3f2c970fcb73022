#include "kwok/slice_publisher.h"

#include <algorithm>

#include <fmt/format.h>

#include "kube/devices/layout.h"
#include "kwok/fake_node.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;
using kube::SlicePtr;
using Code = Status::Code;

bool isOurs(const SlicePtr& slice) {
  return slice && slice->meta.labels.get(kFakeLabel) == "true" && slice->controller() != nullptr;
}

bool belongsTo(const kube::ResourceSlice& slice, const kube::Node& node) {
  return slice.controller()->uid == node.meta.uid;
}

/// An API server drops the fields of a feature gate that is off, and says nothing. Partitions that
/// overlap would then pass for cards of their own.
Status checkStored(const kube::SliceContent& sent, const kube::ObjectPtr& stored) {
  const std::vector<std::string> gates =
      kube::gatesThatDropped(sent, *kube::as<kube::ResourceSlice>(stored)->content);
  if (gates.empty()) return {};
  return {Code::kInvalid,
          fmt::format("the API server drops fields of the slices; give it, the scheduler and "
                      "cluster-autoscaler --feature-gates={}=true",
                      fmt::join(gates, "=true,"))};
}

}  // namespace

SlicePublisher::SlicePublisher(Clock& clock, Cluster& cluster, Listener listener)
    : clock_(&clock),
      cluster_(&cluster),
      listener_(std::move(listener)),
      nodes_(clock, "publish a node's devices", std::bind_front(&SlicePublisher::step, this)) {
  watch<kube::ResourceSlice>(cluster, Kind::kResourceSlice, lifetime_,
                             std::bind_front(&SlicePublisher::onSlice, this));
  watch<kube::Node>(cluster, Kind::kNode, lifetime_,
                    [this](const kube::NodePtr& before, const kube::NodePtr& after) {
                      if (after || !isFake(*before)) return;
                      wanted_.erase(before->meta.name);
                      if (isStarted_) nodes_.mark(before->meta.name);
                    });
}

void SlicePublisher::start() {
  isStarted_ = true;
  for (const auto& [nodeName, slices] : seen_) nodes_.mark(nodeName);
}

void SlicePublisher::publish(const std::string& nodeName,
                             const std::shared_ptr<const gpu::NodeDevices>& devices) {
  if (std::exchange(wanted_[nodeName], devices) != devices) nodes_.mark(nodeName);
}

bool SlicePublisher::isPublished(const kube::Node& node) const {
  const auto wanted = wanted_.find(node.meta.name);
  if (wanted == wanted_.end()) return false;
  std::vector<SlicePtr> slices = slicesOf(node.meta.name);
  std::erase_if(slices, [&](const SlicePtr& slice) { return !belongsTo(*slice, node); });
  const auto isCurrent = [&](const SlicePtr& slice) {
    return slice->generation == wanted->second->generation();
  };
  if (!std::ranges::all_of(slices, isCurrent)) return false;
  const std::vector<kube::CurrentPool> pools = kube::poolsOf(slices);
  return pools.size() >= wanted->second->poolCount() &&
         std::ranges::all_of(pools, &kube::CurrentPool::isComplete);
}

void SlicePublisher::tryOut(const gpu::NodeDevices& devices, const Done& done) {
  const auto slices = devices.slicesFor("gpuscale-dry-run");
  const Done oneDone = joinAll(slices.size(), done);
  for (const auto& slice : slices) {
    cluster_->dryRunCreate(
        slice, [slice, oneDone](const Status& status, const kube::ObjectPtr& stored) {
          if (status.code == Code::kNotFound) {
            oneDone({Code::kInvalid, "the API server does not serve resource.k8s.io/v1"});
          } else {
            oneDone(status.ok() ? checkStored(*slice->content, stored) : status);
          }
        });
  }
}

void SlicePublisher::onSlice(const SlicePtr& before, const SlicePtr& after) {
  if (!isOurs(before) && !isOurs(after)) return;
  const kube::ResourceSlice& slice = after ? *after : *before;
  awaited_.erase(slice.meta.name);
  if (isOurs(after)) {
    seen_[slice.nodeName][slice.meta.name] = after;
  } else if (seen_[slice.nodeName].erase(slice.meta.name); seen_[slice.nodeName].empty()) {
    seen_.erase(slice.nodeName);
  }
  if (isStarted_) nodes_.mark(slice.nodeName);
}

std::vector<SlicePtr> SlicePublisher::slicesOf(const std::string& nodeName) const {
  std::vector<SlicePtr> slices;
  if (const auto found = seen_.find(nodeName); found != seen_.end()) {
    for (const auto& [name, slice] : found->second) slices.push_back(slice);
  }
  return slices;
}

void SlicePublisher::step(const std::string& nodeName, const Done& done) {
  const auto node = kube::as<kube::Node>(cluster_->cached(Kind::kNode, {"", nodeName}));
  std::vector<SlicePtr> orphans = slicesOf(nodeName);
  std::erase_if(orphans, [&](const SlicePtr& slice) { return node && belongsTo(*slice, *node); });
  const auto wanted = wanted_.find(nodeName);
  if (!orphans.empty() || !node || wanted == wanted_.end()) return removeAll(orphans, done);
  if (!isPublished(*node)) return complete(*node, *wanted->second, done);
  listener_(*node);
  done({});
}

void SlicePublisher::removeAll(const std::vector<SlicePtr>& slices, const Done& done) {
  const Done oneDone = joinAll(slices.size(), done);
  for (const SlicePtr& slice : slices) {
    cluster_->remove(*slice, Cluster::Grace::kNone, ignoringNotFound(oneDone));
  }
}

void SlicePublisher::complete(const kube::Node& node, const gpu::NodeDevices& devices,
                              const Done& done) {
  std::vector<SlicePtr> misfits = slicesOf(node.meta.name);
  auto missing = devices.slicesFor(node.meta.name);
  std::erase_if(missing, [&](const auto& wanted) {
    const auto isThatOne = [&](const SlicePtr& slice) {
      return slice->meta.name == wanted->meta.name && slice->sliceCount == wanted->sliceCount &&
             slice->generation == wanted->generation;
    };
    if (std::erase_if(misfits, isThatOne) > 0) return true;
    const auto sent = awaited_.find(wanted->meta.name);
    if (sent == awaited_.end() || sent->second <= clock_->now()) return false;
    nodes_.markAt(node.meta.name, sent->second);
    return true;
  });
  if (!misfits.empty()) return removeAll(misfits, done);

  const Done oneDone = joinAll(missing.size(), done);
  for (const auto& slice : missing) {
    slice->meta.labels = {{kFakeLabel, "true"}};
    slice->meta.owners = {node.asOwner(true)};
    create(slice, oneDone);
  }
}

void SlicePublisher::create(const std::shared_ptr<kube::ResourceSlice>& slice, const Done& done) {
  awaited_[slice->meta.name] = clock_->now() + kWatchPatience;
  nodes_.markAt(slice->nodeName, clock_->now() + kWatchPatience);
  cluster_->create(slice, lifetime_.guard([this, slice, done](const Status& status,
                                                              const kube::ObjectPtr& stored) {
    if (!status.ok()) {
      awaited_.erase(slice->meta.name);
    } else if (const Status intact = checkStored(*slice->content, stored); !intact.ok()) {
      // The server has been restarted with other gates since the dry run.
      log::warning(fmt::format("{}: {}", slice->nodeName, intact.message));
    }
    done(status);
  }));
}

}  // namespace gpuscale::kwok
