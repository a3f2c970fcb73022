#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimator/best/effort.h"
#include "estimator/best/model.h"

namespace gpuscale::estimator::best {

/// Finds the most valuable pods for one node: a bounded knapsack with several measures, by branch
/// and bound. The measures are blended into one, which orders the pods and bounds a branch.
class Knapsack {
 public:
  struct Fill {
    Pattern pattern;
    double value = 0;
  };

  Knapsack(const Model& model, Effort& effort) : model_(&model), effort_(&effort) {}

  /// Starts afresh on a node of `kind`, with nothing on offer.
  void reset(const NodeKind& kind);
  void offer(const NodeKind::Guest& guest, std::int64_t count, double value);
  /// Both steps in one: all guests of `kind` that are worth something, as far as they are `left`.
  void reset(const NodeKind& kind, const Counts& left, std::span<const double> values);

  /// The best that is found in about so many steps, if it is worth more than `toBeat`. It does fit
  /// the node, devices and all. With an `anchor`, the search starts from one pod of that demand.
  std::optional<Fill> fill(double toBeat, std::int64_t steps,
                           std::optional<std::size_t> anchor = std::nullopt);

  /// A value that no fill can exceed.
  double ceiling(std::int64_t steps);

 private:
  struct Item {
    const NodeKind::Guest* guest;
    const std::int64_t* weights;
    std::int64_t most;
    double value;
    Clashes clashes;
    double size = 0;  // As a share of the node, by the blend.
    double density = 0;
  };
  struct Taken {
    std::uint32_t item;
    std::int64_t count;
  };
  /// A branch of the search. Its items are those of `lists_` from `begin` to `end`.
  struct Branch {
    std::size_t begin;
    std::size_t end;
    double value;
    double room;
    Clashes clashes;
    std::int64_t lastStep;
  };

  void prepare();
  double blend(std::span<const double> stakes, std::span<double> use);
  bool search(double toBeat, std::int64_t steps, std::optional<std::size_t> anchor);
  void descend(Branch branch);
  [[nodiscard]] double mostToGain(std::size_t begin, std::size_t end, double room) const;
  [[nodiscard]] bool fits(const Item& item) const;
  [[nodiscard]] std::int64_t countThatFits(const Item& item) const;
  void charge(const Item& item, std::int64_t count);
  Fill realize();

  const Model* model_;
  Effort* effort_;
  const NodeKind* kind_ = nullptr;
  std::vector<Item> items_;  // Once prepared, the densest first.
  bool isPrepared_ = false;
  double relaxed_ = 0;

  std::vector<std::int64_t> free_;
  std::vector<std::uint32_t> lists_;
  std::vector<Taken> path_;
  std::vector<Taken> best_;
  double bestValue_ = 0;
  std::int64_t steps_ = 0;
  bool wasCutShort_ = false;
};

/// True if a node of `kind` takes these pods in this order.
bool holds(const Model& model, const NodeKind& kind, const Pattern& pattern);

double valueOf(const Pattern& pattern, std::span<const double> values);

}  // namespace gpuscale::estimator::best
