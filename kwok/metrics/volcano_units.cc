#include "kwok/metrics/volcano_units.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/integers.h"
#include "kwok/metrics/plugin_units.h"

namespace gpuscale::kwok {
namespace {

/// The container behind each share of a pod's CardAsk.
std::vector<std::string> sharersOf(const kube::PodSpec& spec, bool isVgpu) {
  std::vector<std::string> names;
  for (const kube::Container& container : spec.containers) {
    const kube::ResourceList& limits = container.resources.limits;
    if (isVgpu ? gpu::vgpuShareOf(container).has_value()
               : limits.contains(gpu::kGpuMemory) || limits.contains(gpu::kGpuNumber))
      names.push_back(container.name);
  }
  if (names.empty()) names.emplace_back();
  return names;
}

std::int64_t heldMibOf(const Unit& unit) {
  std::int64_t sum = 0;
  for (const Holder& holder : unit.holders) sum += holder.memoryMib.value_or(0);
  return sum;
}

gpu::CardIndices emptiestCards(const gpu::CardAsk& ask, const std::vector<Unit>& units) {
  gpu::CardIndices order(units.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t card) { return heldMibOf(units[card]); });
  gpu::CardIndices cards;
  for (const gpu::CardShare& share : ask.shares) {
    for (std::int64_t i = 0; i < std::min(share.cards, std::ssize(units)); ++i)
      cards.push_back(order[cards.size() % order.size()]);
  }
  return cards;
}

void holdCards(const kube::PodPtr& pod, const gpu::CardAsk& ask, const gpu::CardIndices& cards,
               const gpu::SharedCards& shared, std::vector<Unit>& units) {
  const std::vector<std::string> containers = sharersOf(*pod->spec, ask.isVgpu);
  auto index = cards.begin();
  for (std::size_t i = 0; i < ask.shares.size(); ++i) {
    const gpu::CardShare& share = ask.shares[i];
    for (std::int64_t n = 0; n < share.cards && index != cards.end(); ++n, ++index) {
      if (*index >= units.size()) continue;
      const gpu::SharedCard& card = shared.cards[*index];
      Unit& unit = units[*index];
      // A node may count its memory in any unit.
      const Int128 mib =
          Int128{unit.memoryMib} * share.memoryOn(card) / std::max<std::int64_t>(card.memory, 1);
      unit.holders.push_back(
          {pod, containers[i],
           static_cast<std::int64_t>(std::min<Int128>(mib, unit.memoryMib - heldMibOf(unit))),
           share.cores > 0 ? share.cores : gpu::kCoresPerCard});
    }
  }
}

}  // namespace

std::vector<Unit> VolcanoUnits::read(const kube::Node& node, const gpu::SharedCards& shared,
                                     std::span<const kube::PodPtr> pods, const gpu::Cards* known) {
  std::vector<Unit> units =
      pluginUnitsOf(node, {{gpu::kGpuNumber, kube::Quantity(std::ssize(shared.cards))}}, known);
  // A vGPU card that has failed is gone from `shared`, though `known` still counts it.
  std::erase_if(units, [&](const Unit& unit) { return unit.card >= std::ssize(shared.cards); });
  if (shared.isVgpu) {
    for (Unit& unit : units) unit.memoryMib = shared.cards[unit.card].memory;
  }

  auto before = std::exchange(chosen_, {});
  std::vector<std::pair<kube::PodPtr, gpu::CardAsk>> newcomers;
  for (const kube::PodPtr& pod : pods) {
    std::optional<gpu::CardAsk> ask = gpu::cardAskOf(*pod->spec, pod->meta.annotations);
    if (!ask || ask->isVgpu != shared.isVgpu) continue;
    gpu::CardIndices cards = gpu::recordedCards(pod->meta.annotations, shared);
    if (cards.empty()) cards = chosen_[pod->meta.uid] = before[pod->meta.uid];
    holdCards(pod, *ask, cards, shared, units);
    if (cards.empty()) newcomers.emplace_back(pod, *std::move(ask));
  }
  for (const auto& [pod, ask] : newcomers) {
    const gpu::CardIndices& cards = chosen_[pod->meta.uid] = emptiestCards(ask, units);
    holdCards(pod, ask, cards, shared, units);
  }
  return units;
}

}  // namespace gpuscale::kwok
