// The allocation experiment of Weng et al., "Beware of Fragmentation", USENIX ATC 2023, run on the
// scheduler stand-in's FGD and BestFit. See docs/scheduling.md.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include <fmt/format.h>

#include "base/document/csv.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/random.h"
#include "base/table.h"
#include "base/text.h"
#include "scheduler/scoring/fragmentation.h"

namespace gpuscale {
namespace {

using scheduler::GpuMachine;
using scheduler::GpuTask;
using scheduler::Seat;

constexpr std::int64_t kMaxAmount = 1'000'000'000;
constexpr std::int64_t kMaxCards = 1024;
constexpr std::int64_t kFinalLoadPercent = 130;
constexpr std::uint64_t kFirstSeed = 42;
constexpr std::uint64_t kSeeds = 10;

struct Node {
  GpuMachine free;
  std::int64_t memory = 0;
  std::map<GpuTask, Seat> seats;  // Its answers since it last changed.
};

struct Task {
  GpuTask ask;
  std::int64_t memory = 0;

  [[nodiscard]] std::int64_t milli() const { return ask.cards * ask.milli; }
};

using Policy = std::function<Seat(const GpuMachine&, const GpuTask&)>;

std::vector<Node> readNodes(const std::string& path) {
  constexpr auto kColumns =
      std::to_array<std::string_view>({"cpu_milli", "memory_mib", "gpu", "model"});
  const std::string text = readTextFile(path);
  std::vector<Node> nodes;
  for (CsvReader row(text, path, kColumns); row.next();) {
    const std::vector cards(row.integer("gpu", kMaxCards), scheduler::kWholeCard);
    if (cards.empty()) continue;
    nodes.push_back({{row.integer("cpu_milli", kMaxAmount), cards, std::string(row.cell("model"))},
                     row.integer("memory_mib", kMaxAmount)});
  }
  if (nodes.empty()) throw InputError(path + ": expected a node with a GPU");
  return nodes;
}

std::vector<Task> readTasks(const std::string& path) {
  constexpr auto kColumns =
      std::to_array<std::string_view>({"cpu_milli", "memory_mib", "num_gpu", "gpu_milli"});
  const std::string text = readTextFile(path);
  std::vector<Task> tasks;
  for (CsvReader row(text, path, kColumns); row.next();) {
    tasks.push_back(
        {{row.integer("cpu_milli", kMaxAmount), row.integer("gpu_milli", scheduler::kWholeCard),
          row.integer("num_gpu", kMaxCards), split(row.cell("gpu_spec"), '|')},
         row.integer("memory_mib", kMaxAmount)});
  }
  if (std::ranges::none_of(tasks, [](const Task& task) { return task.milli() > 0; }))
    throw InputError(path + ": expected a task that asks for a GPU");
  return tasks;
}

template <typename T>
void shuffle(std::vector<T>& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
}

/// The trace in random order, and then random draws from it, up to `limit` thousandths of a card.
std::vector<Task> arrivalsUpTo(std::int64_t limit, const std::vector<Task>& trace, Random& random) {
  std::vector<Task> shuffled = trace;
  shuffle(shuffled, random);
  std::vector<Task> arrivals;
  for (std::int64_t asked = 0;;) {
    const std::size_t i = arrivals.size();
    const Task& task = i < shuffled.size() ? shuffled[i] : trace[random.below(trace.size())];
    if (asked + task.ask.milli > limit) return arrivals;
    asked += arrivals.emplace_back(task).milli();
  }
}

/// On the first node with the best score. False if none can take it.
bool place(const Task& task, std::vector<Node>& nodes, const Policy& policy) {
  Node* chosen = nullptr;
  const Seat* best = nullptr;
  for (Node& node : nodes) {
    if (task.memory > node.memory || !task.ask.fits(node.free)) continue;
    const auto [seat, isNew] = node.seats.try_emplace(task.ask);
    if (isNew) seat->second = policy(node.free, task.ask);
    if (best != nullptr && seat->second.score <= best->score) continue;
    chosen = &node;
    best = &seat->second;
  }
  if (chosen == nullptr) return false;
  *chosen = {occupied(chosen->free, task.ask, *best), chosen->memory - task.memory};
  return true;
}

double meanOf(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Percentages of all GPUs that are allocated, by the percentage that has been asked for.
using Curve = std::map<std::int64_t, std::vector<double>>;

/// One figure for each task.
Curve run(std::vector<Node> nodes, const std::vector<Task>& trace, const Policy& policy,
          Random random) {
  std::int64_t capacity = 0;
  for (const Node& node : nodes) capacity += node.free.freeMilli();
  const auto percentOf = [&](std::int64_t milli) {
    return 100 * static_cast<double>(milli) / static_cast<double>(capacity);
  };
  shuffle(nodes, random);
  Curve curve;
  std::int64_t asked = 0;
  std::int64_t placed = 0;
  for (const Task& task : arrivalsUpTo(capacity * kFinalLoadPercent / 100, trace, random)) {
    asked += task.milli();
    if (place(task, nodes, policy)) placed += task.milli();
    curve[std::lround(percentOf(asked))].push_back(percentOf(placed));
  }
  return curve;
}

TableRow measure(const std::string& name, const Policy& policy, const std::vector<Node>& nodes,
                 const std::vector<Task>& trace) {
  Curve bySeed;
  for (std::uint64_t seed = kFirstSeed; seed < kFirstSeed + kSeeds; ++seed) {
    for (const auto& [load, ratios] : run(nodes, trace, policy, Random(seed)))
      bySeed[load].push_back(meanOf(ratios));
  }
  TableRow row = {name};
  for (const std::int64_t load : {std::int64_t{100}, kFinalLoadPercent}) {
    const std::vector<double>& ratios = bySeed[load];
    row.push_back(ratios.empty() ? "-"
                                 : fmt::format("{:.2f} ({:.2f}-{:.2f})", meanOf(ratios),
                                               std::ranges::min(ratios), std::ranges::max(ratios)));
  }
  return row;
}

void compare(const std::vector<Node>& nodes, const std::vector<Task>& trace) {
  scheduler::TaskMix mix;
  for (const Task& task : trace) mix.add(task.ask);
  scheduler::MachineScale scale;
  for (const Node& node : nodes)
    scale = {std::max(scale.cpu, node.free.cpu),
             std::max(scale.cards, std::ssize(node.free.cards))};
  const Policy bestFit = [&](const GpuMachine& machine, const GpuTask& task) {
    return scheduler::bestFit(machine, task, scale);
  };
  fmt::print("{}, {}, {} typical kinds\nGPUs allocated in %, as mean (min-max) of {} seeds\n\n{}",
             counted(std::ssize(nodes), "node"), counted(std::ssize(trace), "task"),
             mix.typical().size(), kSeeds,
             formatTable({{"POLICY", "AT 100% LOAD", fmt::format("AT {}% LOAD", kFinalLoadPercent)},
                          measure("BestFit", bestFit, nodes, trace),
                          measure("FGD", std::bind_front(&scheduler::TaskMix::descend, &mix), nodes,
                                  trace)}));
}

}  // namespace
}  // namespace gpuscale

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw gpuscale::InputError("usage: gpuscale_fgd_experiment NODES.csv PODS.csv");
    gpuscale::compare(gpuscale::readNodes(argv[1]), gpuscale::readTasks(argv[2]));
  } catch (const gpuscale::InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
