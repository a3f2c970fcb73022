#include "scheduler/scoring/fragmentation.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/integers.h"

namespace gpuscale::scheduler {
namespace {

constexpr std::int64_t kTypicalPercent = 95;

/// By rising index.
std::vector<std::uint32_t> cardsWithRoom(const GpuMachine& machine, const GpuTask& task) {
  const std::int64_t milli = task.milliOn(machine);
  std::vector<std::uint32_t> cards;
  for (std::uint32_t card = 0; card < machine.cards.size(); ++card) {
    if (machine.cards[card] >= milli) cards.push_back(card);
  }
  return cards;
}

std::vector<std::uint32_t> firstOf(std::vector<std::uint32_t> cards, std::int64_t count) {
  cards.resize(std::min(std::ssize(cards), count));
  return cards;
}

std::int64_t unusableBy(const GpuTask& task, const GpuMachine& machine) {
  if (task.cards == 0 || !task.fits(machine)) return machine.freeMilli();
  const std::int64_t milli = task.milliOn(machine);
  std::int64_t sum = 0;
  for (const std::int64_t free : machine.cards) sum += free < milli ? free : 0;
  return sum;
}

}  // namespace

std::int64_t GpuMachine::freeMilli() const {
  return std::accumulate(cards.begin(), cards.end(), std::int64_t{0});
}

std::int64_t GpuTask::milliOn(const GpuMachine& machine) const {
  if (cardMemory == 0 || machine.cardMemory == 0) return milli;
  return std::max(milli, cardMemory * kWholeCard / machine.cardMemory);
}

bool GpuTask::fits(const GpuMachine& machine) const {
  const auto hasRoom = [need = milliOn(machine)](std::int64_t free) { return free >= need; };
  const auto isInModel = [&](const std::string& part) {
    return machine.model.find(part) != std::string::npos;
  };
  return cpu <= machine.cpu && std::ranges::count_if(machine.cards, hasRoom) >= cards &&
         (models.empty() || std::ranges::any_of(models, isInModel));
}

GpuMachine occupied(GpuMachine machine, const GpuTask& task, const Seat& seat) {
  machine.cpu -= task.cpu;
  for (const std::uint32_t card : seat.cards) machine.cards[card] -= task.milliOn(machine);
  return machine;
}

void TaskMix::add(const GpuTask& task) {
  ++counts_[task];
  typical_.clear();
}

const TaskMix::Counted& TaskMix::typical() const {
  if (!typical_.empty()) return typical_;
  Counted all(counts_.rbegin(), counts_.rend());  // Of two as frequent, the larger comes first.
  std::ranges::stable_sort(all, std::greater(), &Counted::value_type::second);
  std::int64_t total = 0;
  for (const auto& [task, count] : all) total += count;
  std::int64_t covered = 0;
  for (auto kind = all.begin(); covered * 100 < total * kTypicalPercent; ++kind)
    covered += typical_.emplace_back(std::move(*kind)).second;
  return typical_;
}

double TaskMix::fragmentationOf(const GpuMachine& machine) const {
  // Summed as integers, so that two machines which are as fragmented compare equal.
  std::int64_t sum = 0;
  std::int64_t total = 0;
  for (const auto& [task, count] : typical()) {
    sum += count * unusableBy(task, machine);
    total += count;
  }
  return total == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(total);
}

Seat TaskMix::descend(const GpuMachine& machine, const GpuTask& task) const {
  const double before = fragmentationOf(machine);
  const auto scored = [&](std::vector<std::uint32_t> cards) {
    Seat seat{0, std::move(cards)};
    const double gain = before - fragmentationOf(occupied(machine, task, seat));
    seat.score = static_cast<std::int64_t>(100 / (1 + std::exp(-gain / kWholeCard)));
    return seat;
  };
  const std::vector<std::uint32_t> roomy = cardsWithRoom(machine, task);
  Seat best = scored(firstOf(roomy, task.cards));
  for (std::size_t i = 1; task.cards == 1 && i < roomy.size(); ++i) {
    if (machine.cards[roomy[i]] == machine.cards[roomy[i - 1]]) continue;
    if (Seat seat = scored({roomy[i]}); seat.score > best.score) best = std::move(seat);
  }
  return best;
}

Seat bestFit(const GpuMachine& machine, const GpuTask& task, const MachineScale& scale) {
  std::vector<std::uint32_t> roomy = cardsWithRoom(machine, task);
  std::ranges::stable_sort(roomy, {}, [&](std::uint32_t card) { return machine.cards[card]; });
  Seat seat{0, firstOf(std::move(roomy), task.cards)};
  const GpuMachine left = occupied(machine, task, seat);
  // 100 - 50 * left.cpu / cpu - 50 * left.freeMilli() / milli, over one denominator.
  const Int128 cpu = scale.cpu;
  const Int128 milli = Int128{scale.cards} * kWholeCard;
  const Int128 leftOver = (left.cpu * milli) + (left.freeMilli() * cpu);
  seat.score = static_cast<std::int64_t>(((100 * cpu * milli) - (50 * leftOver)) / (cpu * milli));
  return seat;
}

}  // namespace gpuscale::scheduler
