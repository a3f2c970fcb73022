#include "estimator/best/exact_fills.h"

#include <algorithm>
#include <map>

#include "base/random.h"
#include "estimator/best/knapsack.h"

namespace gpuscale::estimator::best {
namespace {

constexpr std::size_t kMostPodsInAHalf = 4;
constexpr std::int64_t kMostHalves = 1'500'000;
constexpr std::int64_t kStepsOfAHalf = 25;
constexpr int kFillsForEachGuest = 6;

/// Empty unless there are several.
std::vector<std::size_t> scarcestMeasures(const NodeKind& kind) {
  std::vector<std::size_t> scarcest;
  for (std::size_t m = 0; m < kind.pressure.size(); ++m) {
    if (kind.pressure[m] >= 0.97 * std::ranges::max(kind.pressure)) scarcest.push_back(m);
  }
  if (scarcest.size() < 2) scarcest.clear();
  return scarcest;
}

class FillFinder {
 public:
  FillFinder(const Model& model, std::size_t kind, std::span<const std::size_t> measures)
      : model_(&model), place_(kind), kind_(&model.kinds[kind]), found_(kind_->guests.size()) {
    // A random linear map makes one number of all the sums.
    Random random(1);
    sums_.resize(kind_->guests.size());
    for (const std::size_t m : measures) {
      const std::uint64_t factor = random.next();
      whole_ += factor * static_cast<std::uint64_t>(kind_->capacity[m]);
      for (std::size_t i = 0; i < sums_.size(); ++i)
        sums_[i] += factor * static_cast<std::uint64_t>(kind_->weightsOf(kind_->guests[i])[m]);
    }
  }

  void run(Effort& effort, std::vector<Batch>& fills) {
    std::vector<Half> shorter = {{}};
    for (std::size_t pods = 1; pods <= kMostPodsInAHalf; ++pods) {
      std::vector<Half> longer =
          extend(shorter, std::min(kMostHalves, effort.left() / kStepsOfAHalf));
      effort.spend(kStepsOfAHalf * std::ssize(longer));
      std::ranges::sort(longer);
      match(shorter, longer, fills);
      match(longer, longer, fills);
      shorter = std::move(longer);
    }
  }

 private:
  /// Some pods, by their guests' places in rising order.
  struct Half {
    std::uint64_t sum = 0;
    std::array<std::uint16_t, kMostPodsInAHalf> guests{};
    std::uint16_t size = 0;

    [[nodiscard]] std::size_t last() const { return size == 0 ? 0 : guests.at(size - 1); }
    auto operator<=>(const Half&) const = default;
  };

  /// Each half with one pod more. Empty if they would be more than `most`.
  [[nodiscard]] std::vector<Half> extend(const std::vector<Half>& halves, std::int64_t most) const {
    std::vector<Half> longer;
    std::vector<std::int64_t> free;
    for (const Half& half : halves) {
      free = kind_->capacity;
      for (std::size_t i = 0; i < half.size; ++i) {
        std::ranges::transform(free, kind_->weightsOf(kind_->guests[half.guests.at(i)]),
                               free.begin(), std::minus());
      }
      for (std::size_t next = half.last(); next < kind_->guests.size(); ++next) {
        if (!std::ranges::equal(kind_->weightsOf(kind_->guests[next]), free, std::less_equal()))
          continue;
        Half& one = longer.emplace_back(half);
        one.sum += sums_[next];
        one.guests.at(one.size++) = static_cast<std::uint16_t>(next);
      }
      if (std::ssize(longer) > most) return {};
    }
    return longer;
  }

  /// `seconds` are sorted. A set is found once, as its first half has the lower places.
  void match(const std::vector<Half>& firsts, const std::vector<Half>& seconds,
             std::vector<Batch>& fills) {
    constexpr int kMatchesLookedAt = 16;
    for (const Half& first : firsts) {
      const Half wanted{whole_ - first.sum, {static_cast<std::uint16_t>(first.last())}};
      auto second = std::ranges::lower_bound(seconds, wanted);
      for (int i = 0; i < kMatchesLookedAt && second != seconds.end() && second->sum == wanted.sum;
           ++i)
        consider(first, *second++, fills);
    }
  }

  void consider(const Half& first, const Half& second, std::vector<Batch>& fills) {
    absl::InlinedVector<std::uint16_t, 2 * kMostPodsInAHalf> guests(
        first.guests.begin(), first.guests.begin() + first.size);
    guests.insert(guests.end(), second.guests.begin(), second.guests.begin() + second.size);
    if (std::ranges::all_of(guests, [&](std::size_t i) { return found_[i] >= kFillsForEachGuest; }))
      return;
    Pattern pattern;
    Clashes clashes;
    for (const std::size_t i : guests) {
      const std::size_t demand = kind_->guests[i].demand;
      if (pattern.empty() || pattern.back().demand != demand) pattern.push_back({demand, 0});
      ++pattern.back().count;
      if (clashes.with(model_->problem->clashes[demand])) return;
      clashes = clashes | model_->problem->clashes[demand];
    }
    if (!holds(*model_, *kind_, pattern)) return;
    for (const std::size_t i : guests) ++found_[i];
    fills.push_back({place_, kNoLimit, std::move(pattern)});
  }

  const Model* model_;
  std::size_t place_;
  const NodeKind* kind_;
  std::vector<std::uint64_t> sums_;  // For each guest.
  std::uint64_t whole_ = 0;
  std::vector<int> found_;  // For each guest, how many fills it is in.
};

}  // namespace

std::vector<Batch> findExactFills(const Model& model, Effort& effort) {
  std::vector<Batch> fills;
  for (std::size_t i = 0; i < model.kinds.size() && !effort.isSpent(); ++i) {
    const NodeKind& kind = model.kinds[i];
    const std::vector<std::size_t> measures = scarcestMeasures(kind);
    const bool isOfMany =
        kind.nodes >= 8 && !measures.empty() && kind.pressure[measures.front()] >= 8;
    if (isOfMany && kind.guests.size() <= std::numeric_limits<std::uint16_t>::max())
      FillFinder(model, i, measures).run(effort, fills);
  }
  return fills;
}

}  // namespace gpuscale::estimator::best
