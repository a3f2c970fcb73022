#include "estimator/best/knapsack.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gpuscale::estimator::best {
namespace {

/// A fill must be better by this factor, or rounding would pass for progress.
constexpr double kBetter = 1 + 1e-9;
constexpr std::int64_t kStepsForOneAllocation = 100;

using PerMeasure = absl::InlinedVector<double, 8>;

}  // namespace

void Knapsack::reset(const NodeKind& kind) {
  kind_ = &kind;
  items_.clear();
  isPrepared_ = false;
}

void Knapsack::offer(const NodeKind::Guest& guest, std::int64_t count, double value) {
  if (count <= 0 || value <= 0 || guest.most == 0) return;
  items_.push_back({&guest, kind_->weightsOf(guest).data(), std::min(count, guest.most), value,
                    model_->problem->clashes[guest.demand]});
}

void Knapsack::reset(const NodeKind& kind, const Counts& left, std::span<const double> values) {
  reset(kind);
  for (const NodeKind::Guest& guest : kind.guests)
    offer(guest, left[guest.demand], values[guest.demand]);
}

/// Sizes the items by these stakes, and fills the node with the densest, the last one in part.
/// Returns what that is worth, which no real fill exceeds. `use` gets its share of each measure.
double Knapsack::blend(std::span<const double> stakes, std::span<double> use) {
  PerMeasure unit(stakes.size());
  for (std::size_t m = 0; m < unit.size(); ++m)
    unit[m] = stakes[m] / static_cast<double>(kind_->capacity[m]);
  for (Item& item : items_) {
    item.size = 0;
    for (std::size_t m = 0; m < unit.size(); ++m)
      item.size += unit[m] * static_cast<double>(item.weights[m]);
    item.density = item.value / std::max(item.size, 1e-18);
  }
  std::ranges::fill(use, 0);
  double value = 0;
  double room = 1;
  for (auto next = items_.begin(); next != items_.end() && room > 1e-15; ++next) {
    std::iter_swap(next, std::ranges::max_element(next, items_.end(), {}, &Item::density));
    const double count = std::min(static_cast<double>(next->most), room / next->size);
    value += count * next->value;
    room -= count * next->size;
    for (std::size_t m = 0; m < use.size(); ++m) {
      use[m] +=
          count * static_cast<double>(next->weights[m]) / static_cast<double>(kind_->capacity[m]);
    }
    effort_->spend(std::ssize(items_) / 4);
  }
  effort_->spend(std::ssize(items_));
  return value;
}

/// Looks for the blend that gives the lowest bound: a measure that the relaxed fill overdraws gets
/// a higher stake.
void Knapsack::prepare() {
  if (std::exchange(isPrepared_, true)) return;
  const std::size_t measures = kind_->capacity.size();
  const int rounds = measures > 1 && items_.size() > 24 ? 12 : 1;
  PerMeasure stakes(kind_->pressure.begin(), kind_->pressure.end());
  PerMeasure bestStakes;
  PerMeasure use(measures);
  relaxed_ = std::numeric_limits<double>::infinity();
  for (int round = 0; round < rounds; ++round) {
    double total = 0;
    for (const double stake : stakes) total += stake;
    for (double& stake : stakes) stake /= total;
    if (const double value = blend(stakes, use); value < relaxed_) {
      relaxed_ = value;
      bestStakes = stakes;
    }
    for (std::size_t m = 0; m < measures && rounds > 1; ++m)
      stakes[m] *= 1 + (std::clamp(use[m] - 1, -0.6, 0.9) * 6 / (round + 4));
  }
  if (rounds > 1) blend(bestStakes, use);
  std::ranges::sort(items_, [](const Item& a, const Item& b) {
    return a.density != b.density ? a.density > b.density : a.guest < b.guest;
  });
  effort_->spend(20 + (4 * std::ssize(items_)));
}

std::optional<Knapsack::Fill> Knapsack::fill(double toBeat, std::int64_t steps,
                                             std::optional<std::size_t> anchor) {
  if (!search(toBeat, steps, anchor)) return std::nullopt;
  Fill found = realize();
  return found.value > toBeat * kBetter ? std::optional(std::move(found)) : std::nullopt;
}

double Knapsack::ceiling(std::int64_t steps) {
  search(0, steps, std::nullopt);
  return (wasCutShort_ ? relaxed_ : bestValue_) * kBetter * kBetter;
}

bool Knapsack::search(double toBeat, std::int64_t steps, std::optional<std::size_t> anchor) {
  prepare();
  best_.clear();
  bestValue_ = toBeat;
  wasCutShort_ = false;
  if (relaxed_ <= toBeat * kBetter) return false;
  free_ = kind_->capacity;
  path_.clear();
  lists_.clear();
  steps_ = 0;
  Branch root{0, items_.size(), 0, 1, {}, steps};
  Item* first = nullptr;
  for (std::uint32_t i = 0; i < items_.size(); ++i) {
    lists_.push_back(i);
    if (items_[i].guest->demand != anchor) continue;
    first = &items_[i];
    --first->most;
    charge(*first, 1);
    path_.push_back({i, 1});
    root = {0, items_.size(), first->value, 1 - first->size, first->clashes, steps};
  }
  descend(root);
  if (first != nullptr) ++first->most;
  effort_->spend(steps_);
  return !best_.empty();
}

/// A branch hands half of its remaining steps to each child, so that a search which is cut short
/// has still varied its first choices. The first child is always followed to its end.
void Knapsack::descend(Branch branch) {
  if (branch.value > bestValue_ * kBetter) {
    bestValue_ = branch.value;
    best_ = path_;
  }
  const std::size_t begin = lists_.size();
  for (std::size_t at = branch.begin; at < branch.end; ++at) {
    const Item& item = items_[lists_[at]];
    if (fits(item) && !item.clashes.with(branch.clashes)) lists_.push_back(lists_[at]);
  }
  const std::size_t end = lists_.size();
  steps_ += 4 + static_cast<std::int64_t>(branch.end - branch.begin);

  bool isFirst = true;
  for (std::size_t at = begin; at < end; ++at) {
    if (branch.value + mostToGain(at, end, branch.room) <= bestValue_ * kBetter) break;
    const Item& item = items_[lists_[at]];
    for (std::int64_t count = countThatFits(item); count > 0; --count) {
      const double value = branch.value + (static_cast<double>(count) * item.value);
      const double room = branch.room - (static_cast<double>(count) * item.size);
      if (value + mostToGain(at + 1, end, room) <= bestValue_ * kBetter) break;
      if (!std::exchange(isFirst, false) && steps_ >= branch.lastStep) {
        wasCutShort_ = true;
        return lists_.resize(begin);
      }
      charge(item, count);
      path_.push_back({lists_[at], count});
      descend({at + 1, end, value, room, branch.clashes | item.clashes,
               steps_ + ((branch.lastStep - steps_) / 2)});
      path_.pop_back();
      charge(item, -count);
    }
  }
  lists_.resize(begin);
}

double Knapsack::mostToGain(std::size_t begin, std::size_t end, double room) const {
  double gain = 0;
  room = std::max(room, 0.0) + 1e-14;
  for (std::size_t at = begin; at < end; ++at) {
    const Item& item = items_[lists_[at]];
    const auto most = static_cast<double>(item.most);
    if (most * item.size >= room) return gain + (room * item.density);
    gain += most * item.value;
    room -= most * item.size;
  }
  return gain;
}

bool Knapsack::fits(const Item& item) const {
  for (std::size_t m = 0; m < free_.size(); ++m) {
    if (item.weights[m] > free_[m]) return false;
  }
  return item.most > 0;
}

std::int64_t Knapsack::countThatFits(const Item& item) const {
  std::int64_t count = item.most;
  for (std::size_t m = 0; m < free_.size() && count > 1; ++m) {
    // No overflow: `most` pods stay within the capacity.
    if (item.weights[m] * count > free_[m]) count = free_[m] / item.weights[m];
  }
  return count;
}

void Knapsack::charge(const Item& item, std::int64_t count) {
  for (std::size_t m = 0; m < free_.size(); ++m) free_[m] -= item.weights[m] * count;
}

/// The measures of devices promise more than the devices may hold. So the pods are put on a real
/// Room, the bulkiest first, and if some find no place, others are offered what is left.
Knapsack::Fill Knapsack::realize() {
  std::ranges::sort(best_, {}, [&](const Taken& taken) {
    const Item& item = items_[taken.item];
    return std::tuple(item.guest->isFlat, item.guest->isFlat ? 0 : -item.size, item.guest->demand);
  });
  Fill fill;
  const auto add = [&](const Item& item, std::int64_t count) {
    fill.value += static_cast<double>(count) * item.value;
    if (fill.pattern.empty() || fill.pattern.back().demand != item.guest->demand)
      fill.pattern.push_back({item.guest->demand, 0});
    fill.pattern.back().count += count;
  };
  if (items_[best_.front().item].guest->isFlat) {
    for (const Taken& taken : best_) add(items_[taken.item], taken.count);
    return fill;
  }

  Room room = kind_->room;
  Clashes clashes;
  std::vector<std::int64_t> given(items_.size());
  const auto take = [&](std::uint32_t i, std::int64_t most) {
    const Shape& shape = *model_->problem->demands[items_[i].guest->demand].shape;
    const std::int64_t count = room.capacityFor(shape, most);
    effort_->spend((1 + count) * kStepsForOneAllocation);
    if (count == 0) return false;
    room.take(shape, count);
    add(items_[i], count);
    given[i] += count;
    clashes = clashes | items_[i].clashes;
    return count == most;
  };
  bool isWhole = true;
  for (const Taken& taken : best_) isWhole = take(taken.item, taken.count) && isWhole;
  for (std::uint32_t i = 0; i < items_.size() && !isWhole; ++i) {
    if (given[i] == 0 && !items_[i].clashes.with(clashes)) take(i, items_[i].most);
  }
  return fill;
}

bool holds(const Model& model, const NodeKind& kind, const Pattern& pattern) {
  Room room = kind.room;
  for (const Load& load : pattern) {
    const NodeKind::Guest* guest = kind.find(load.demand);
    const Shape& shape = *model.problem->demands[load.demand].shape;
    if (guest == nullptr || guest->most < load.count ||
        room.capacityFor(shape, load.count) < load.count)
      return false;
    room.take(shape, load.count);
  }
  return true;
}

double valueOf(const Pattern& pattern, std::span<const double> values) {
  double value = 0;
  for (const Load& load : pattern) value += static_cast<double>(load.count) * values[load.demand];
  return value;
}

}  // namespace gpuscale::estimator::best
