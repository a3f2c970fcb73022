#include "estimator/pending_pods.h"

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
    if (shape->hasClaims) ranks_[after.get()] = rankOf(*shape);
  }
}

const PendingPods::Batches& PendingPods::batches() {
  const std::uint64_t version = snapshot_->devices().version();
  if (std::exchange(claimsVersion_, version) == version) return batches_;
  std::vector<kube::PodPtr> waiting;
  for (const auto& [rank, batch] : batches_) {
    if (!batch.shape->missingClaim.empty())
      waiting.insert(waiting.end(), batch.pods.begin(), batch.pods.end());
  }
  for (const kube::PodPtr& pod : waiting) update(pod, pod);
  return batches_;
}

}  // namespace gpuscale::estimator
