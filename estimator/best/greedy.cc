#include "estimator/best/greedy.h"

#include <algorithm>
#include <tuple>

#include "estimator/best/knapsack.h"

namespace gpuscale::estimator::best {
namespace {

/// With more groups than this, a pod tries only those whose nodes suit it best.
constexpr std::size_t kKindsTried = 6;

class Greedy {
 public:
  Greedy(Draft& draft, std::span<const double> values, std::int64_t steps, Effort& effort)
      : draft_(&draft), model_(&draft.model()), values_(values), knapsack_(*model_, effort) {
    std::vector<std::int64_t> choices(values.size());
    for (const NodeKind& kind : model_->kinds) {
      for (const NodeKind::Guest& guest : kind.guests) choices[guest.demand] += kind.offer ? 1 : 0;
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (draft.left()[i] > 0) order_.push_back(i);
    }
    std::ranges::sort(order_, {}, [&](std::size_t i) {
      return std::tuple(draft.owedOf(i) == 0, choices[i], -values[i], i);
    });
    const auto searches =
        std::ssize(order_) * std::min<std::int64_t>(std::ssize(model_->kinds), kKindsTried);
    steps_ = std::clamp<std::int64_t>(effort.left() / (searches + 1), 0, steps);
  }

  void run() {
    for (std::size_t kind = 0; kind < model_->kinds.size(); ++kind) {
      if (!model_->kinds[kind].offer) fillWhatIsThere(kind);
    }
    for (const std::size_t anchor : order_) {
      while (draft_->left()[anchor] > 0 && buyFor(anchor)) {
      }
    }
  }

 private:
  std::optional<Knapsack::Fill> fillAround(std::size_t kind, std::size_t anchor) {
    knapsack_.reset(model_->kinds[kind], draft_->left(), values_);
    return knapsack_.fill(0, steps_, anchor);
  }

  void fillWhatIsThere(std::size_t kind) {
    for (const std::size_t anchor : order_) {
      while (draft_->left()[anchor] > 0 && model_->kinds[kind].find(anchor) != nullptr) {
        if (draft_->roomFor(kind) == 0) return;
        std::optional<Knapsack::Fill> fill = fillAround(kind, anchor);
        if (!fill || draft_->add({kind, kNoLimit, std::move(fill->pattern)}) == 0) break;
      }
    }
  }

  bool buyFor(std::size_t anchor) {
    std::vector<std::pair<double, std::size_t>> open;  // By the cost of a pod, were it alone.
    for (std::size_t i = 0; i < model_->kinds.size(); ++i) {
      const NodeKind& kind = model_->kinds[i];
      const NodeKind::Guest* guest = kind.offer ? kind.find(anchor) : nullptr;
      if (guest != nullptr && guest->most > 0 && draft_->roomFor(i) > 0)
        open.emplace_back(kind.cost / static_cast<double>(guest->most), i);
    }
    std::ranges::sort(open);
    open.resize(std::min(open.size(), kKindsTried));
    Batch best{.nodes = kNoLimit};
    double bestYield = 0;
    for (const auto& [alone, kind] : open) {
      std::optional<Knapsack::Fill> fill = fillAround(kind, anchor);
      if (!fill || fill->value / model_->kinds[kind].cost <= bestYield) continue;
      bestYield = fill->value / model_->kinds[kind].cost;
      best = {kind, kNoLimit, std::move(fill->pattern)};
    }
    return draft_->add(std::move(best)) > 0;
  }

  Draft* draft_;
  const Model* model_;
  std::span<const double> values_;
  Knapsack knapsack_;
  std::vector<std::size_t> order_;
  std::int64_t steps_ = 0;
};

}  // namespace

void fillHardestFirst(Draft& draft, std::span<const double> values, std::int64_t steps,
                      Effort& effort) {
  Greedy(draft, values, steps, effort).run();
}

void fillMostPods(Draft& draft, std::span<const double> values, Effort& effort) {
  constexpr double kWorthOfOwed = 1e3;
  const Model& model = draft.model();
  const double highest = std::ranges::max(values);
  Knapsack knapsack(model, effort);
  std::vector<double> worth(values.size());
  // A kind's best fill only gets worse as pods are used up, so an old one is a bound.
  std::vector<double> promise(model.kinds.size(), std::numeric_limits<double>::infinity());
  while (!promise.empty()) {
    const auto kind = static_cast<std::size_t>(std::ranges::max_element(promise) - promise.begin());
    if (promise[kind] == 0) return;
    for (std::size_t i = 0; i < worth.size(); ++i)
      worth[i] = (draft.owedOf(i) > 0 ? kWorthOfOwed : 1) * (1 + (1e-3 * values[i] / highest));
    std::optional<Knapsack::Fill> fill;
    if (draft.roomFor(kind) > 0) {
      knapsack.reset(model.kinds[kind], draft.left(), worth);
      fill = knapsack.fill(0, std::min<std::int64_t>(effort.left(), 2000));
    }
    // Nodes that are there come first, as they take nothing off the limits.
    promise[kind] = fill ? fill->value * (model.kinds[kind].offer ? 1 : 1e9) : 0;
    if (fill && promise[kind] >= 0.9 * std::ranges::max(promise))
      draft.add({kind, kNoLimit, std::move(fill->pattern)});
  }
}

}  // namespace gpuscale::estimator::best
