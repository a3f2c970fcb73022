#include "kwok/broken_node.h"

#include <fmt/format.h>

#include "gpu/accelerators.h"
#include "gpu/volcano.h"
#include "kwok/fake_node.h"

namespace gpuscale::kwok {

void makeNeverReady(kube::Node& node, Time now) {
  node.meta.annotations.erase(kKwokKey);  // kwok can't hold a node back.
  node.meta.annotations.set(kNeverReadyAnnotation, "true");
  node.markHealthy(now);
  kube::setCondition(node.conditions, {"Ready", "False", "KubeletNotReady",
                                       "gpuscale injected the fault neverReady", now, now});
  node.taints.push_back({.key = kube::kNotReadyTaint, .effect = kube::kNoSchedule});
}

std::shared_ptr<kube::Node> CardHealth::applyToMetadata(const kube::Node& node) const {
  if (node.meta.annotations.contains(kFailedCardAnnotation) == hasFailed) return nullptr;
  auto edited = kube::copyOf(node);
  kube::StringMap& annotations = edited->meta.annotations;
  annotations.erase(kFailedCardAnnotation);
  annotations.erase(gpu::kUnhealthyCardsAnnotation);
  const std::string last = std::to_string(cards - 1);
  if (hasFailed) annotations.set(kFailedCardAnnotation, last);
  if (hasFailed && node.capacity.contains(gpu::kGpuNumber))
    annotations.set(gpu::kUnhealthyCardsAnnotation, last);
  // The scheduler never reads a vGPU's health, so the card is left out. Each entry ends in a colon.
  std::string vgpus(sound->meta.annotations.get(gpu::kVgpuRegisterAnnotation));
  if (vgpus.empty()) return edited;
  if (hasFailed) vgpus.resize(vgpus.rfind(':', vgpus.size() - 2) + 1);
  annotations.set(gpu::kVgpuRegisterAnnotation, vgpus);
  return edited;
}

std::shared_ptr<kube::Node> CardHealth::applyToStatus(const kube::Node& node,
                                                      std::span<const std::string> accelerators,
                                                      Time now) const {
  if (kube::isTrue(node.conditions, kCardCondition) == hasFailed) return nullptr;
  auto edited = kube::copyOf(node);
  // A kubelet keeps an unhealthy device in the capacity.
  for (const auto& [name, amount] : sound->allocatable) {
    if (!gpu::isAccelerator(name, accelerators)) continue;
    edited->allocatable[name] =
        kube::Quantity(amount.value() - (hasFailed ? amount.value() / cards : 0));
  }
  const std::string message = fmt::format("GPU {} has fallen off the bus", cards - 1);
  kube::setCondition(
      edited->conditions,
      hasFailed ? kube::Condition{kCardCondition, "True", "XidError", message, now, now}
                : kube::Condition{kCardCondition, "False", "GpusAreHealthy", "", now, now});
  return edited;
}

bool showsFailedCard(const kube::Node& node) {
  return node.meta.annotations.contains(kFailedCardAnnotation) ||
         kube::isTrue(node.conditions, kCardCondition);
}

}  // namespace gpuscale::kwok
