#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

// Fragmentation gradient descent (FGD) and its baseline BestFit, as in Weng et al., "Beware of
// Fragmentation", USENIX ATC 2023. Cpu is in millicores, and a card in thousandths.
namespace gpuscale::scheduler {

inline constexpr std::int64_t kWholeCard = 1000;

/// What is free on a node.
struct GpuMachine {
  std::int64_t cpu = 0;
  std::vector<std::int64_t> cards;
  std::string model;
  std::int64_t cardMemory = 0;  ///< All of one card's. Zero if unknown.

  [[nodiscard]] std::int64_t freeMilli() const;
};

struct GpuTask {
  std::int64_t cpu = 0;
  std::int64_t milli = 0;  ///< Of each card.
  std::int64_t cards = 0;
  std::vector<std::string> models;  ///< One must be a part of the machine's. Empty asks nothing.
  std::int64_t cardMemory = 0;      ///< Of each card. It counts if it is more than `milli`.

  std::strong_ordering operator<=>(const GpuTask&) const = default;

  [[nodiscard]] std::int64_t milliOn(const GpuMachine& machine) const;
  [[nodiscard]] bool fits(const GpuMachine& machine) const;
};

/// A machine's score for a task, from 0 to 100, and the cards that the task would take.
struct Seat {
  std::int64_t score = 0;
  std::vector<std::uint32_t> cards;
};

/// What is left of `machine` once the task has `seat`.
GpuMachine occupied(GpuMachine machine, const GpuTask& task, const Seat& seat);

/// The tasks to expect, by which free parts of cards are judged useful or not.
class TaskMix {
 public:
  using Counted = std::vector<std::pair<GpuTask, std::int64_t>>;

  void add(const GpuTask& task);

  /// The most frequent kinds of task that make up 95% of all.
  [[nodiscard]] const Counted& typical() const;

  /// The free thousandths that a typical task can't use, on average.
  [[nodiscard]] double fragmentationOf(const GpuMachine& machine) const;

  /// FGD: above 50 if the task would lessen the fragmentation. A task for one card tries them all.
  [[nodiscard]] Seat descend(const GpuMachine& machine, const GpuTask& task) const;

 private:
  std::map<GpuTask, std::int64_t> counts_;
  mutable Counted typical_;  // Empty while it is out of date.
};

/// The most cpu and the most cards that any machine has.
struct MachineScale {
  std::int64_t cpu = 1;
  std::int64_t cards = 1;
};

/// BestFit: higher for less cpu and GPU left over. The task takes the fullest cards that have room.
Seat bestFit(const GpuMachine& machine, const GpuTask& task, const MachineScale& scale);

}  // namespace gpuscale::scheduler
