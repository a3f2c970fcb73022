#include "utilization/usage.h"

#include <algorithm>

#include "estimator/cards/card_room.h"
#include "gpu/accelerators.h"
#include "gpu/device_plugin.h"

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

constexpr const char* kAllMig = "nvidia.com/mig-*";
constexpr const char* kAllVolcanoGpu = "volcano.sh/gpu-*";
constexpr const char* kAllVgpu = "volcano.sh/vgpu-*";
constexpr const char* kNoResources = "it lacks allocatable cpu or memory to judge it by";

bool isCutFromCards(std::string_view name) {
  return name == kube::kNvidiaGpu || name.starts_with(gpu::kMigResourcePrefix);
}

Usage stockUsage(const NodeState& state, const estimator::Snapshot& snapshot,
                 const UsageOptions& options) {
  const kube::Node& node = *state.node;
  const std::vector<Figure> figures = figuresOf(state, snapshot.resources(), options);
  const auto gpu = gpu::firstAutoscalerGpu([&](std::string_view name) {
    return std::ranges::count(figures, name, &Figure::resource) > 0;
  });
  if (gpu || node.meta.labels.contains(options.gpuLabel)) {
    // A labelled node whose GPUs have not appeared reads as idle.
    const std::string name(gpu.value_or(kube::kNvidiaGpu));
    const auto isThatGpu = [&](std::string_view resource) { return resource == name; };
    return {fullest(figures, isThatGpu).value_or(Figure{name, 0}), true};
  }
  if (state.room.devices()) {
    const DeviceUsage devices = stockDeviceUsage(state, snapshot, options.stockReadsCounters);
    if (devices.pools.empty()) return {.problem = devices.problem};
    const PoolUsage& pool = *std::ranges::max_element(devices.pools, {}, &PoolUsage::share);
    return {Figure{pool.pool.toString(), pool.share}};
  }
  if (state.allocatable[estimator::kCpuId] == 0 || state.allocatable[estimator::kMemoryId] == 0) {
    return {.problem = kNoResources};
  }
  return {fullest(figures, isCpuOrMemory)};
}

Usage bestUsage(const NodeState& state, const estimator::Snapshot& snapshot,
                const UsageOptions& options) {
  std::vector<Figure> figures = figuresOf(state, snapshot.resources(), options);
  if (!figures.empty() && figures.back().resource == kAllMig) {
    std::erase_if(figures, [](const Figure& one) {
      return isCutFromCards(one.resource) && one.resource != kAllMig;
    });
  }
  const DeviceUsage devices = bestDeviceUsage(state);
  if (!devices.problem.empty()) return {.problem = devices.problem};

  std::vector<Figure> accelerators;
  std::vector<Figure> others;
  for (const Figure& figure : figures) {
    if (gpu::isAccelerator(figure.resource, options.accelerators)) accelerators.push_back(figure);
    if (isCpuOrMemory(figure.resource)) others.push_back(figure);
  }
  for (const PoolUsage& pool : devices.pools) {
    const bool isAccelerator = gpu::isAccelerator(pool.pool.driver, options.accelerators);
    (isAccelerator ? accelerators : others).push_back({pool.pool.toString(), pool.share});
  }
  const auto any = [](std::string_view /*name*/) { return true; };
  if (!accelerators.empty()) return {fullest(accelerators, any), true};
  return {fullest(others, any), false, others.empty() ? kNoResources : ""};
}

/// Empty unless the node has several resources that are cut from the same cards.
std::optional<Figure> migFigureOf(const kube::Node& node, const std::vector<Figure>& figures) {
  if (std::ranges::count_if(figures, isCutFromCards, &Figure::resource) < 2) return std::nullopt;
  double taken = 0;
  double offered = 0;
  for (const Figure& figure : figures) {
    if (!isCutFromCards(figure.resource)) continue;
    const double cards = gpu::cardShareOf(figure.resource, node.meta.labels, {}) *
                         kube::quantityOf(node.allocatable, figure.resource).approximate();
    taken += figure.share * cards;
    offered += cards;
  }
  return offered > 0 ? std::optional(Figure{kAllMig, taken / offered}) : std::nullopt;
}

Figure sharedCardsFigureOf(const NodeState& node, const estimator::ResourceTable& resources) {
  const gpu::SharedCards& shared = node.room.cards()->hardware();
  return {shared.isVgpu ? kAllVgpu : kAllVolcanoGpu,
          sharedCardsTaken(node, resources) / static_cast<double>(shared.cards.size())};
}

}  // namespace

double sharedCardsTaken(const NodeState& node, const estimator::ResourceTable& resources) {
  const estimator::CardRoom* room = node.room.cards().get();
  if (room == nullptr) return 0;
  double byCard = 0;
  for (std::uint32_t card = 0; card < room->use().size(); ++card) {
    const auto slots = static_cast<double>(room->hardware().cards[card].slots);
    const bool hasSlots = room->hardware().isVgpu && slots > 0;
    const double slotShare = hasSlots ? static_cast<double>(room->use()[card].slots) / slots : 0;
    byCard += std::min(std::max(room->shareOf(card), slotShare), 1.0);
  }
  for (estimator::ResourceId id = 0; id < node.allocatable.size(); ++id) {
    if (resources.nameOf(id) != gpu::kGpuNumber) continue;
    return std::max(byCard, static_cast<double>(node.allocatable[id] - node.room.free(id)));
  }
  return byCard;
}

std::vector<Figure> figuresOf(const NodeState& node, const estimator::ResourceTable& resources,
                              const UsageOptions& options) {
  estimator::Amounts requested;
  estimator::Amounts available = node.allocatable;
  for (const estimator::Resident& resident : node.residents) {
    const kube::Pod& pod = *resident.pod;
    const bool ignored = (options.ignoreDaemonSets && pod.isDaemonSetPod()) ||
                         (options.ignoreMirrorPods && pod.isMirror());
    if (!ignored && resident.isTerminating && isLongTerminating(pod, options.now)) continue;
    for (const estimator::Request& request : resident.shape->requests) {
      (ignored ? available : requested)
          .add(request.resource, request.amount, ignored ? -resident.count : resident.count);
    }
  }
  std::vector<Figure> figures;
  figures.reserve(node.allocatable.size());
  for (estimator::ResourceId id = 0; id < node.allocatable.size(); ++id) {
    if (id == estimator::kPodsId || node.allocatable[id] == 0) continue;
    // The ignored pods may have taken it all.
    const double share =
        available[id] > 0 ? static_cast<double>(requested[id]) / static_cast<double>(available[id])
                          : static_cast<double>(requested[id] > 0);
    figures.push_back({resources.nameOf(id), share});
  }
  if (node.room.cards()) figures.push_back(sharedCardsFigureOf(node, resources));
  if (const std::optional<Figure> mig = migFigureOf(*node.node, figures)) figures.push_back(*mig);
  return figures;
}

Usage usageOf(const NodeState& node, const estimator::Snapshot& snapshot,
              const UsageOptions& options, estimator::Policy policy) {
  return (policy == estimator::Policy::kStock ? stockUsage : bestUsage)(node, snapshot, options);
}

bool isLongTerminating(const kube::Pod& pod, Time now) {
  constexpr auto kPatience = std::chrono::seconds(30);
  return pod.meta.deleted && *pod.meta.deleted + pod.spec->terminationGracePeriod + kPatience < now;
}

}  // namespace gpuscale::utilization
