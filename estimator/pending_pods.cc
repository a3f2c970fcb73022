#include "estimator/pending_pods.h"

#include <tuple>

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
  const ShapePtr shape = after ? shapes_->shapeOf(after->spec) : nullptr;
  if (before) {
    const auto batch = batches_.find(rankOf(*shapes_->shapeOf(before->spec)));
    if (batch != batches_.end()) {
      batch->second.pods.erase(before);
      if (batch->second.pods.empty()) batches_.erase(batch);
    }
  }
  if (after) {
    Batch& batch = batches_[rankOf(*shape)];
    batch.shape = shape;
    batch.pods.insert(after);
  }
}

}  // namespace gpuscale::estimator
