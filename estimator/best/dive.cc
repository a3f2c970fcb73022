#include "estimator/best/dive.h"

#include <algorithm>
#include <cmath>

#include "estimator/best/knapsack.h"
#include "estimator/best/master.h"

namespace gpuscale::estimator::best {
namespace {

constexpr std::int64_t kMaxDemands = 2000;
constexpr std::size_t kMaxKindsThatAreThere = 128;
constexpr std::int64_t kStepsOfOneSearch = 600;
constexpr std::int64_t kSearchesInARound = 128;

/// Every offer, and the most numerous of the kinds that are there.
std::vector<std::size_t> kindsToPlan(const Model& model) {
  std::vector<std::size_t> kinds;
  for (std::size_t i = 0; i < model.kinds.size(); ++i) {
    if (!model.kinds[i].offer) kinds.push_back(i);
  }
  std::ranges::stable_sort(kinds, {}, [&](std::size_t i) { return -model.kinds[i].nodes; });
  kinds.resize(std::min(kinds.size(), kMaxKindsThatAreThere));
  for (std::size_t i = 0; i < model.kinds.size(); ++i) {
    if (model.kinds[i].offer) kinds.push_back(i);
  }
  return kinds;
}

class Diver {
 public:
  Diver(Draft& draft, std::vector<std::size_t> kinds)
      : draft_(&draft), kinds_(std::move(kinds)), master_(draft, kinds_) {}

  Master& master() { return master_; }

  /// Adds patterns until the cost has stood still for `patience` rounds. False if there is no
  /// answer.
  bool relax(int patience, Effort& effort) {
    double cost = std::numeric_limits<double>::infinity();
    for (int idle = 0;;) {
      if (!master_.solve(effort)) return false;
      idle = master_.cost() < cost * (1 - 2e-5) ? 0 : idle + 1;
      if (idle == 0) cost = master_.cost();
      if (idle >= patience || effort.isSpent() || (!findPatterns(effort) && hasSeenAll_))
        return true;
    }
  }

  /// Fixes the whole nodes of the last answer. If it has none, it rounds up its largest fractions.
  bool fix() {
    const std::vector<Master::Share> shares = master_.shares();
    const auto take = [&](const Master::Share& share, double nodes) {
      return draft_->add(
          {share.batch->kind, static_cast<std::int64_t>(nodes), share.batch->pattern});
    };
    std::int64_t fixed = 0;
    for (const Master::Share& share : shares) fixed += take(share, std::floor(share.nodes + 1e-6));
    if (fixed == 0) {
      const std::int64_t wanted = 1 + (std::ssize(shares) / 16);
      for (const Master::Share& share : shares) {
        if (fixed == 0 || (fixed < wanted && share.nodes > 0.6)) fixed += take(share, 1);
      }
    }
    master_.update();
    return fixed > 0;
  }

 private:
  /// Searches that start from different pods find different patterns, and many at once make for
  /// few rounds.
  bool findPatterns(Effort& effort) {
    const Model& model = draft_->model();
    const std::vector<double> values = master_.values();
    const auto searches = std::max<std::size_t>(kSearchesInARound / kinds_.size(), 4);
    Knapsack knapsack(model, effort);
    bool hasFound = false;
    hasSeenAll_ = true;
    for (const std::size_t kind : kinds_) {
      if (draft_->roomFor(kind) == 0) continue;
      const double hurdle = (master_.hurdleOf(kind) * (1 + 1e-6)) + 1e-9;
      knapsack.reset(model.kinds[kind], draft_->left(), values);
      const auto search = [&](std::int64_t steps, std::optional<std::size_t> anchor) {
        const std::optional<Knapsack::Fill> fill = knapsack.fill(hurdle, steps, anchor);
        hasFound = (fill && master_.add(kind, fill->pattern)) || hasFound;
      };
      std::vector<std::size_t> anchors;
      for (const NodeKind::Guest& guest : model.kinds[kind].guests) {
        if (draft_->left()[guest.demand] > 0 && values[guest.demand] > 0)
          anchors.push_back(guest.demand);
      }
      const std::int64_t steps = kStepsOfOneSearch + (4 * std::ssize(anchors));
      search(8 * steps, std::nullopt);
      hasSeenAll_ = hasSeenAll_ && anchors.size() <= searches;
      for (std::size_t i = 0; i < std::min(searches, anchors.size()); ++i)
        search(steps, anchors[nextAnchor_++ % anchors.size()]);
    }
    return hasFound;
  }

  Draft* draft_;
  std::vector<std::size_t> kinds_;
  Master master_;
  std::size_t nextAnchor_ = 0;
  bool hasSeenAll_ = false;
};

}  // namespace

std::optional<Dive> dive(const Draft& empty, const Draft& start, std::span<const Batch> known,
                         Effort& effort) {
  const auto isWanted = [](std::int64_t count) { return count > 0; };
  if (std::ranges::count_if(empty.left(), isWanted) > kMaxDemands || effort.isSpent())
    return std::nullopt;
  Dive result{empty};
  const std::vector<std::size_t> kinds = kindsToPlan(empty.model());
  for (const Batch& batch : start.batches()) {
    if (std::ranges::count(kinds, batch.kind) == 0) result.draft.add(batch);
  }
  Diver diver(result.draft, kinds);
  for (const Batch& batch : known) diver.master().add(batch.kind, batch.pattern);

  Effort atRoot = effort.part(0.7);
  if (!diver.relax(4, atRoot) && !diver.master().solve(effort)) return std::nullopt;
  result.values = diver.master().values();
  while (diver.fix() && !result.draft.isWhole() && !effort.isSpent()) {
    Effort next = effort.part(0.2);
    if (!diver.relax(1, next)) break;
  }
  return result;
}

}  // namespace gpuscale::estimator::best
