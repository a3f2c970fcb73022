#include "autoscaler/totals.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "gpu/accelerators.h"

namespace gpuscale::autoscaler {
namespace {

using provider::NodeGroup;
using provider::NodeGroups;

struct Gpus {
  std::string_view type;
  std::int64_t count = 0;
};

Gpus gpusAsAutoscalerCounts(const NodeGroups& groups, const NodeGroup& group) {
  const kube::Node& node = group.hardware;
  const auto resource = gpu::autoscalerGpuIn(node.allocatable);
  return {node.meta.labels.get(groups.gpuLabel),
          resource ? kube::quantityOf(node.allocatable, *resource).value() : 0};
}

Gpus physicalCards(const NodeGroups& groups, const NodeGroup& group) {
  const std::string_view label = group.hardware.meta.labels.get(groups.gpuLabel);
  return {label.empty() && group.cards ? std::string_view(group.cards->model.name) : label,
          groups.cardsOf(group)};
}

std::int64_t gpusOfType(std::string_view type, const NodeGroups& groups, const NodeGroup& group,
                        estimator::Policy policy) {
  const auto count = policy == estimator::Policy::kStock ? gpusAsAutoscalerCounts : physicalCards;
  const Gpus gpus = count(groups, group);
  return gpus.type == type ? gpus.count : 0;
}

std::int64_t clamped(Int128 amount) {
  return static_cast<std::int64_t>(
      std::clamp<Int128>(amount, -estimator::kNoLimit, estimator::kNoLimit));
}

}  // namespace

Totals::Totals(const Settings& settings, const NodeGroups& groups,
               const estimator::Snapshot& snapshot,
               const std::function<bool(const kube::Node&)>& counts)
    : settings_(&settings), groups_(&groups), amounts_(settings.totals.size()) {
  if (amounts_.empty()) return;
  for (const estimator::NodeState& state : snapshot.nodes()) {
    if (state.node && !state.imagined && (!counts || counts(*state.node))) remove(*state.node, -1);
  }
}

void Totals::add(const NodeGroup& group, std::int64_t nodes) {
  for (std::size_t i = 0; i < amounts_.size(); ++i)
    amounts_[i] += Int128{nodes} * useOf(settings_->totals[i], group.hardware, &group);
}

void Totals::remove(const kube::Node& node, std::int64_t count) {
  for (std::size_t i = 0; i < amounts_.size(); ++i)
    amounts_[i] -= Int128{count} * useOf(settings_->totals[i], node, groups_->claimantOf(node));
}

estimator::Limits Totals::limitsFor(std::span<estimator::Offer> offers,
                                    std::int64_t clusterSize) const {
  estimator::Limits limits{.nodesInCluster = settings_->roomInCluster(clusterSize)};
  for (estimator::Offer& offer : offers) offer.quotaUse.clear();
  for (std::size_t i = 0; i < amounts_.size(); ++i) {
    const TotalLimit& limit = settings_->totals[i];
    if (limit.max == 0 && settings_->zeroTotalIsNoLimit) continue;
    limits.quotas.push_back({limit.flag, clamped(limit.max - amounts_[i]), limit.resource});
    for (std::size_t j = 0; j < offers.size(); ++j) {
      const NodeGroup& group = groups_->groups[j];
      offers[j].quotaUse.push_back(useOf(limit, group.hardware, &group));
    }
  }
  return limits;
}

std::optional<utilization::Blocker> Totals::checkRemoval(const kube::Node& node,
                                                         std::int64_t count) const {
  for (std::size_t i = 0; i < amounts_.size(); ++i) {
    const TotalLimit& limit = settings_->totals[i];
    const Int128 lost = Int128{count} * useOf(limit, node, groups_->claimantOf(node));
    if (limit.min == 0 || lost == 0 || amounts_[i] - lost >= limit.min) continue;
    return utilization::Blocker{
        "MinimalResourceLimitExceeded", node.meta.name,
        fmt::format("the cluster would be left with {}, under the minimum of {}",
                    kube::formatAmount(limit.resource, clamped(amounts_[i] - lost)), limit.flag)};
  }
  return std::nullopt;
}

/// A group's node counts the GPUs of its template, as its own may be yet to appear.
std::int64_t Totals::useOf(const TotalLimit& limit, const kube::Node& node,
                           const NodeGroup* group) const {
  if (limit.resource == kube::kCpu)  // Each node counts whole cores.
    return clamped(Int128{kube::quantityOf(node.capacity, kube::kCpu).value()} * 1000);
  if (limit.resource == kube::kMemory)
    return kube::quantityOf(node.capacity, kube::kMemory).value();
  if (group != nullptr) return gpusOfType(limit.gpuType, *groups_, *group, settings_->policy());
  return gpusOfType(limit.gpuType, *groups_, {.hardware = node}, settings_->policy());
}

void warnOfUncountedGpus(const NodeGroups& groups, const Settings& settings, Warnings& warnings) {
  for (const TotalLimit& limit : settings.totals) {
    if (limit.gpuType.empty()) continue;
    bool namesAGroup = groups.groups.empty();
    for (const NodeGroup& group : groups.groups) {
      const Gpus cards = physicalCards(groups, group);
      if (cards.type != limit.gpuType) continue;
      namesAGroup = true;
      const std::int64_t seen = gpusOfType(limit.gpuType, groups, group, settings.policy());
      if (seen == cards.count) continue;
      warnings.add(fmt::format(
          "{}: {} counts {} for a node with {}, since cluster-autoscaler counts units of "
          "nvidia.com/gpu and its kin: no DRA device or nvidia.com/mig-*, and each time slice",
          group.name, limit.flag, seen, counted(cards.count, "card")));
    }
    if (!namesAGroup) {
      warnings.add(fmt::format("{} limits no group: none has {} as its model or its {} label",
                               limit.flag, quote(limit.gpuType), groups.gpuLabel));
    }
  }
}

}  // namespace gpuscale::autoscaler
