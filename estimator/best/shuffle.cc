#include "estimator/best/shuffle.h"

#include <algorithm>

#include "base/random.h"
#include "estimator/best/knapsack.h"

namespace gpuscale::estimator::best {
namespace {

constexpr std::int64_t kMaxNodes = 2000;
constexpr std::int64_t kStepsOfOneRefill = 2000;

/// Takes single nodes out of `draft`: as evenly as may be from all its batches.
std::vector<Batch> takeSample(Draft& draft) {
  const std::int64_t each =
      std::clamp<std::int64_t>(256 / (std::ssize(draft.batches()) + 1), 2, 32);
  std::vector<Batch> sample;
  for (std::size_t i = draft.batches().size(); i-- > 0 && std::ssize(sample) < kMaxNodes;) {
    const Batch& batch = draft.batches()[i];
    const std::int64_t nodes = std::min(batch.nodes, each);
    sample.insert(sample.end(), nodes, {batch.kind, 1, batch.pattern});
    draft.remove(i, nodes);
  }
  return sample;
}

class Shuffler {
 public:
  Shuffler(const Model& model, const Counts& left, std::span<const double> values, Effort& effort)
      : model_(&model),
        knapsack_(model, effort),
        base_(values),
        values_(values.begin(), values.end()),
        left_(left) {
    for (std::size_t i = 0; i < left.size(); ++i) {
      if (left[i] > 0) pool_.push_back(i);
    }
  }

  [[nodiscard]] bool isDone() const { return pool_.empty(); }

  void refill(Batch& node) {
    const NodeKind& kind = model_->kinds[node.kind];
    giveBack(node.pattern);
    knapsack_.reset(kind);
    for (const std::size_t demand : pool_) {
      if (const NodeKind::Guest* guest = kind.find(demand))
        knapsack_.offer(*guest, left_[demand], values_[demand]);
    }
    auto fill = knapsack_.fill(valueOf(node.pattern, values_), kStepsOfOneRefill);
    if (fill) node.pattern = std::move(fill->pattern);
    for (const Load& load : node.pattern) left_[load.demand] -= load.count;
    std::erase_if(pool_, [&](std::size_t demand) { return left_[demand] == 0; });
    sinceChange_ = fill ? 0 : sinceChange_ + 1;
  }

  /// Called after each refill. Once the nodes have all had a turn in vain, the values move.
  void press(std::size_t nodes) {
    if (sinceChange_ < nodes) return;
    sinceChange_ = 0;
    for (const std::size_t demand : pool_) {
      const double chance = static_cast<double>(random_.below(1024)) / 1024;
      values_[demand] += base_[demand] * 0.1 * (0.5 + chance);
    }
  }

  Random& random() { return random_; }

 private:
  void giveBack(const Pattern& pattern) {
    for (const Load& load : pattern) {
      if (left_[load.demand] == 0) pool_.push_back(load.demand);
      left_[load.demand] += load.count;
    }
  }

  const Model* model_;
  Knapsack knapsack_;
  std::span<const double> base_;
  std::vector<double> values_;
  Counts left_;
  std::vector<std::size_t> pool_;  // The demands that have pods left.
  std::size_t sinceChange_ = 0;
  Random random_{1};
};

}  // namespace

bool squeezeIn(Draft& draft, std::span<const std::size_t> spare, std::span<const double> values,
               Effort& effort) {
  const Model& model = draft.model();
  Draft trial = draft;
  std::vector<Batch> nodes;
  for (const std::size_t kind : spare) nodes.push_back({kind, 1});
  for (std::size_t kind = 0; kind < model.kinds.size(); ++kind) {
    if (!model.kinds[kind].offer)
      nodes.insert(nodes.end(), std::min<std::int64_t>(draft.roomFor(kind), 4), {kind, 1});
  }
  std::ranges::move(takeSample(trial), std::back_inserter(nodes));
  effort.spend(20 * std::ssize(nodes));

  Shuffler shuffler(model, draft.left(), values, effort);
  // A few nodes have only so many arrangements.
  const std::size_t sweeps = 20 + (4 * nodes.size() * nodes.size());
  for (std::size_t sweep = 0; sweep < sweeps && !shuffler.isDone() && !effort.isSpent(); ++sweep) {
    for (std::size_t i = 0; i < nodes.size() && !shuffler.isDone(); ++i) {
      if (sweep > 0) std::swap(nodes[i], nodes[i + shuffler.random().below(nodes.size() - i)]);
      shuffler.refill(nodes[i]);
      shuffler.press(nodes.size());
    }
  }
  if (!shuffler.isDone()) return false;
  for (Batch& node : nodes) trial.add(std::move(node));
  if (!trial.isWhole()) return false;  // The limits have no room for the spare nodes.
  trial.tidy();
  draft = std::move(trial);
  return true;
}

}  // namespace gpuscale::estimator::best
