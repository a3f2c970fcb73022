#include "estimator/best/cutting.h"

#include <algorithm>
#include <numeric>

#include "estimator/best/bound.h"
#include "estimator/best/dive.h"
#include "estimator/best/exact_fills.h"
#include "estimator/best/greedy.h"
#include "estimator/best/knapsack.h"
#include "estimator/best/shuffle.h"
#include "estimator/best/trade.h"

namespace gpuscale::estimator::best {
namespace {

constexpr std::int64_t kStepsOfAQuickFill = 2000;

/// Tries one method after another, each from the best so far, until the cost is near its floor.
class Cutter {
 public:
  Cutter(const Model& model, const Counts& owed, Effort& effort)
      : model_(&model),
        effort_(&effort),
        guesses_(model.guessValues()),
        empty_(model, owed),
        best_(empty_) {}

  void run() {
    finish(empty_, guesses_, kStepsOfAQuickFill);
    raiseFloor();
    if (!isGoodEnough()) useExactFills();
    if (!isGoodEnough()) correctValues();
    if (!isGoodEnough()) generateColumns();
    if (best_.isWhole() && !isGoodEnough()) trade(best_, floor_, guesses_, *effort_);
  }

  [[nodiscard]] const Draft& best() const { return best_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  /// Places what is left of `draft`, or as much as it can, and keeps it if it is the best so far.
  Draft finish(Draft draft, std::span<const double> values, std::int64_t steps) {
    constexpr std::int64_t kMostToSqueezeIn = 64;
    Effort effort = effort_->part(0.2);
    Draft crowded = draft;
    fillHardestFirst(draft, values, steps, effort);
    const std::int64_t left = std::reduce(draft.left().begin(), draft.left().end());
    if (left > 0 && left <= kMostToSqueezeIn) {
      Effort share = effort.part(0.1);
      squeezeIn(draft, {}, guesses_, share);
    }
    if (!draft.isWhole()) {
      fillMostPods(crowded, guesses_, effort);
      if (crowded.isBetterThan(draft)) draft = std::move(crowded);
    }
    downsize(draft);
    known_.insert(known_.end(), draft.batches().begin(), draft.batches().end());
    if (draft.isBetterThan(best_)) best_ = draft;
    return draft;
  }

  void raiseFloor() {
    std::vector<double> costs(model_->problem->offers.size());
    for (std::size_t i = 0; i < costs.size(); ++i) costs[i] = model_->problem->tariff.costOf(i);
    const Prover prover(*model_, {&values_, values_.empty() ? 0U : 1U}, values_.empty() ? 0 : 1000);
    floor_ = std::max(floor_, prover.leastCost(costs));
  }

  /// With one group to buy from, the cost goes in whole nodes.
  [[nodiscard]] bool isGoodEnough() const {
    std::vector<double> costs;
    for (const NodeKind& kind : model_->kinds) {
      if (kind.offer) costs.push_back(kind.cost);
    }
    const double step = costs.size() == 1 ? costs.front() * (1 - 1e-6) : 0;
    return best_.isWhole() && best_.cost() <= std::max(floor_ + step, floor_ * kCloseEnough);
  }

  void useExactFills() {
    Effort effort = effort_->part(0.2);
    const std::vector<Batch> fills = findExactFills(*model_, effort);
    if (fills.empty()) return;
    Draft draft = empty_;
    for (const Batch& fill : fills) draft.add(fill);
    finish(std::move(draft), guesses_, kStepsOfAQuickFill);
    known_.insert(known_.end(), fills.begin(), fills.end());
  }

  /// Sequential value correction: a pod that has landed on a wasteful node is worth more in the
  /// next pass, and so gets a place while there is still a choice of company.
  void correctValues() {
    constexpr int kPasses = 6;
    constexpr double kRate = 0.3;
    constexpr double kSteepestRise = 1.5;
    const std::int64_t stopAt = effort_->left() / 5 * 3;
    const std::int64_t steps = kStepsOfAQuickFill + (60 * std::ssize(guesses_));
    std::vector<double> values = guesses_;
    Draft last = best_;
    for (int pass = 0; pass < kPasses && effort_->left() > stopAt && !isGoodEnough(); ++pass) {
      std::vector<double> rises(values.size());  // Summed over the pods of each demand.
      for (const Batch& batch : last.batches()) {
        const NodeKind& kind = model_->kinds[batch.kind];
        const double rise = kind.offer ? kind.cost / valueOf(batch.pattern, values) : 1;
        for (const Load& load : batch.pattern)
          rises[load.demand] += rise * static_cast<double>(load.count * batch.nodes);
      }
      for (std::size_t i = 0; i < values.size(); ++i) {
        const auto placed = static_cast<double>(model_->wanted[i] - last.left()[i]);
        if (placed > 0) values[i] *= 1 + (kRate * (std::min(rises[i] / placed, kSteepestRise) - 1));
      }
      last = finish(empty_, values, steps);
    }
  }

  void generateColumns() {
    Effort effort = effort_->part(0.5);
    std::optional<Dive> deep = dive(empty_, best_, known_, effort);
    if (!deep) return;
    finish(std::move(deep->draft), guesses_, kStepsOfAQuickFill);
    values_ = std::move(deep->values);
    raiseFloor();
  }

  const Model* model_;
  Effort* effort_;
  std::vector<double> guesses_;
  Draft empty_;
  Draft best_;
  std::vector<Batch> known_;    // The patterns of all drafts so far.
  std::vector<double> values_;  // From the linear program.
  double floor_ = 0;            // No whole draft can cost less.
};

}  // namespace

std::vector<double> placeByPatterns(const Problem& problem, Layout& layout, const Counts& pods,
                                    const Counts& owed, Effort& effort) {
  const Model model(problem, layout, pods, Model::Purpose::kSearch);
  if (model.kinds.empty()) return {};
  Cutter cutter(model, owed, effort);
  cutter.run();
  cutter.best().writeTo(layout);
  return cutter.values();
}

}  // namespace gpuscale::estimator::best
