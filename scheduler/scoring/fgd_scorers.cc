#include "scheduler/scoring/fgd_scorers.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace gpuscale::scheduler {
namespace {

/// A node can claim any number of nvidia.com/gpu.
constexpr std::int64_t kMostCardsScored = 1024;

}  // namespace

GpuTask gpuTaskOf(const kube::Pod& pod) {
  const kube::ResourceList requests = pod.spec->totalRequests();
  GpuTask task{.cpu = kube::quantityOf(requests, kube::kCpu).milliValue()};
  const std::optional<gpu::CardAsk> ask = gpu::cardAskOf(*pod.spec, pod.meta.annotations);
  if (!ask) {
    task.cards = kube::quantityOf(requests, kube::kNvidiaGpu).value();
    task.milli = task.cards > 0 ? kWholeCard : 0;
    return task;
  }
  task.models = ask->types;
  for (const gpu::CardShare& share : ask->shares) {
    task.cards += share.cards;
    task.milli =
        std::max(task.milli, std::max(share.memoryPercent, share.cores) * kWholeCard / 100);
    if (share.memoryPercent == 0) task.cardMemory = std::max(task.cardMemory, share.memory);
  }
  return task;
}

GpuMachine gpuMachineOf(const estimator::NodeState& node, estimator::ResourceTable& resources) {
  GpuMachine machine{.cpu = node.room.free(estimator::kCpuId)};
  const estimator::CardRoomPtr& room = node.room.cards();
  if (!room) {
    const std::int64_t free = node.room.free(resources.idOf(kube::kNvidiaGpu));
    machine.cards.assign(std::clamp<std::int64_t>(free, 0, kMostCardsScored), kWholeCard);
    return machine;
  }
  const std::vector<gpu::SharedCard>& cards = room->hardware().cards;
  machine.model = toLower(cards.front().type);
  machine.cardMemory = cards.front().memory;
  for (std::uint32_t card = 0; card < cards.size(); ++card) {
    const bool hasSlot = room->use()[card].slots < cards[card].slots;
    machine.cards.push_back(
        hasSlot ? std::lround(std::max(1 - room->shareOf(card), 0.0) * kWholeCard) : 0);
  }
  return machine;
}

Scores fgdScore(const Contest& contest) {
  const GpuTask task = gpuTaskOf(contest.pod);
  return contest.each([&](const estimator::NodeState& node) {
    return contest.mix.descend(gpuMachineOf(node, contest.resources), task).score;
  });
}

Scores bestFitScore(const Contest& contest) {
  const estimator::ResourceId gpus = contest.resources.idOf(kube::kNvidiaGpu);
  MachineScale scale;
  for (const estimator::NodeState& node : contest.snapshot.nodes()) {
    const estimator::CardRoomPtr& room = node.room.cards();
    scale.cpu = std::max(scale.cpu, node.allocatable[estimator::kCpuId]);
    scale.cards = std::max(scale.cards, room ? std::ssize(room->use())
                                             : std::min(node.allocatable[gpus], kMostCardsScored));
  }
  const GpuTask task = gpuTaskOf(contest.pod);
  return contest.each([&](const estimator::NodeState& node) {
    return bestFit(gpuMachineOf(node, contest.resources), task, scale).score;
  });
}

}  // namespace gpuscale::scheduler
