#include "estimator/pending_pods.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "estimator/devices/device_book.h"

namespace gpuscale::estimator {
namespace {

PendingPods::Batches::key_type rankOf(const Shape& shape) {
  return {-std::int64_t{shape.priority}, shape.id};
}

}  // namespace

bool PendingPods::OldestFirst::operator()(const kube::PodPtr& a, const kube::PodPtr& b) const {
  return std::tie(a->meta.created, a->meta.name, a->meta.ns) <
         std::tie(b->meta.created, b->meta.name, b->meta.ns);
}

void PendingPods::update(const kube::PodPtr& before, const kube::PodPtr& after) {
  // Held from the start, so that a batch of one keeps its shape and its rank.
  const ShapePtr shape = after ? snapshot_->shapeOf(*after) : nullptr;
  if (before) {
    withVolumes_ -= before->spec->volumes.empty() ? 0 : 1;
    const auto known = ranks_.extract(before.get());
    const auto batch =
        batches_.find(known ? known.mapped() : rankOf(*snapshot_->shapes().shapeOf(before->spec)));
    if (batch != batches_.end()) {
      batch->second.pods.erase(before);
      if (batch->second.pods.empty()) batches_.erase(batch);
    }
  }
  if (after) {
    Batch& batch = batches_[rankOf(*shape)];
    batch.shape = shape;
    batch.pods.insert(after);
    withVolumes_ += after->spec->volumes.empty() ? 0 : 1;
    if (shape->plain) ranks_[after.get()] = rankOf(*shape);
  }
}

const PendingPods::Batches& PendingPods::batches() {
  const auto hasMoved = [](std::uint64_t& seen, std::uint64_t now) {
    return std::exchange(seen, now) != now;
  };
  const bool claimsMoved = hasMoved(claimsVersion_, snapshot_->devices().version());
  const bool censusMoved = hasMoved(censusVersion_, snapshot_->census().version());
  const bool volumesMoved =
      hasMoved(volumesVersion_, snapshot_->volumes().version()) && withVolumes_ > 0;
  std::vector<kube::PodPtr> waiting;
  for (const auto& [rank, batch] : batches_) {
    const bool isStale = censusMoved || (claimsMoved && !batch.shape->missingClaim.empty());
    if (!isStale && !volumesMoved) continue;
    std::ranges::copy_if(batch.pods, std::back_inserter(waiting), [&](const kube::PodPtr& pod) {
      return isStale || !pod->spec->volumes.empty();
    });
  }
  for (const kube::PodPtr& pod : waiting) update(pod, pod);
  return batches_;
}

}  // namespace gpuscale::estimator
