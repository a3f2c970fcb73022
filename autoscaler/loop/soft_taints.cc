#include "autoscaler/loop/soft_taints.h"

namespace gpuscale::autoscaler {

using estimator::NodeId;

void SoftTaints::onNode(const kube::Node& node) {
  if (const std::optional<NodeId> id = context_->state.snapshot().find(node.meta.name)) review(*id);
}

void SoftTaints::update(Time now) {
  for (const NodeId id : planner_->news().flipped) review(id);
  std::int64_t budget = context_->settings.scaleDown.maxSoftTaintsPerLoop;
  for (auto suspect = suspects_.begin(); suspect != suspects_.end() && budget > 0;) {
    const NodeId id = suspect->second;
    const kube::NodePtr& node = context_->state.snapshot()[id].node;
    if (!isWrong(id) || context_->poolOf(*node) == nullptr) {
      suspect = suspects_.erase(suspect);
      continue;
    }
    ++suspect;
    if (remover_->underWay().contains(node->meta.name)) continue;
    --budget;
    const auto edited = kube::copyOf(*node);
    edited->removeTaint(kube::kDeletionCandidateTaint);
    if (planner_->isUnneeded(id)) {
      edited->taints.push_back(
          autoscalerTaint(kube::kDeletionCandidateTaint, kube::kPreferNoSchedule, now));
    }
    // It is only a hint. If the write fails, a later loop finds the node still wrong.
    context_->cluster->update(node, edited, kwok::Cluster::Part::kMetadataAndSpec,
                              kwok::ignoreReply);
  }
}

bool SoftTaints::isWrong(NodeId id) const {
  const kube::NodePtr& node = context_->state.snapshot()[id].node;
  return node && node->hasTaint(kube::kDeletionCandidateTaint) != planner_->isUnneeded(id);
}

void SoftTaints::review(NodeId id) {
  suspects_.erase({false, id});
  suspects_.erase({true, id});
  if (isWrong(id)) suspects_.emplace(planner_->isUnneeded(id), id);
}

}  // namespace gpuscale::autoscaler
