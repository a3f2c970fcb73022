#include "utilization/usage.h"

#include <algorithm>

#include "gpu/accelerators.h"

namespace gpuscale::utilization {
namespace {

using estimator::NodeState;

/// The fullest of the figures that `counts`; of equals, the last.
template <typename Counts>
std::optional<Figure> fullest(const std::vector<Figure>& figures, const Counts& counts) {
  std::optional<Figure> best;
  for (const Figure& figure : figures) {
    if (counts(figure.resource) && (!best || figure.share >= best->share)) best = figure;
  }
  return best;
}

bool isCpuOrMemory(std::string_view name) {
  return name == kube::kCpu || name == kube::kMemory;
}

Usage stockUsage(const NodeState& state, const std::vector<Figure>& figures,
                 const UsageOptions& options) {
  const kube::Node& node = *state.node;
  const auto gpu = gpu::autoscalerGpuIn(node.allocatable);
  if (gpu || node.meta.labels.contains(options.gpuLabel)) {
    // A labelled node whose GPUs have not appeared reads as idle.
    const std::string name(gpu.value_or(kube::kNvidiaGpu));
    const auto isThatGpu = [&](std::string_view resource) { return resource == name; };
    return {fullest(figures, isThatGpu).value_or(Figure{name, 0}), true};
  }
  if (state.allocatable[estimator::kCpuId] == 0 || state.allocatable[estimator::kMemoryId] == 0) {
    return {};
  }
  return {fullest(figures, isCpuOrMemory), false};
}

Usage bestUsage(const std::vector<Figure>& figures, const UsageOptions& options) {
  const auto accelerator = fullest(figures, [&](std::string_view name) {
    return gpu::isAccelerator(name, options.accelerators);
  });
  return accelerator ? Usage{accelerator, true} : Usage{fullest(figures, isCpuOrMemory), false};
}

}  // namespace

std::vector<Figure> figuresOf(const NodeState& node, const estimator::ResourceTable& resources,
                              const UsageOptions& options) {
  estimator::Amounts requested;
  estimator::Amounts available = node.allocatable;
  for (const estimator::Resident& resident : node.residents) {
    const kube::Pod& pod = *resident.pod;
    const bool ignored = (options.ignoreDaemonSets && pod.isDaemonSetPod()) ||
                         (options.ignoreMirrorPods && pod.isMirror());
    if (!ignored && isLongTerminating(pod, options.now)) continue;
    for (const estimator::Request& request : resident.shape->requests) {
      (ignored ? available : requested)
          .add(request.resource, request.amount, ignored ? -resident.count : resident.count);
    }
  }
  std::vector<Figure> figures;
  for (estimator::ResourceId id = 0; id < node.allocatable.size(); ++id) {
    if (id == estimator::kPodsId || node.allocatable[id] == 0) continue;
    // The ignored pods may have taken it all.
    const double share =
        available[id] > 0 ? static_cast<double>(requested[id]) / static_cast<double>(available[id])
                          : static_cast<double>(requested[id] > 0);
    figures.push_back({resources.nameOf(id), share});
  }
  return figures;
}

Usage usageOf(const NodeState& node, const estimator::ResourceTable& resources,
              const UsageOptions& options, estimator::Policy policy) {
  const std::vector<Figure> figures = figuresOf(node, resources, options);
  return policy == estimator::Policy::kStock ? stockUsage(node, figures, options)
                                             : bestUsage(figures, options);
}

bool isLongTerminating(const kube::Pod& pod, Time now) {
  constexpr auto kPatience = std::chrono::seconds(30);
  return pod.meta.deleted && *pod.meta.deleted + pod.spec->terminationGracePeriod + kPatience < now;
}

}  // namespace gpuscale::utilization
