#include "estimator/best/planner.h"

#include <algorithm>
#include <map>
#include <set>

#include "estimator/best/cutting.h"
#include "estimator/best/entangled.h"
#include "estimator/filters.h"

namespace gpuscale::estimator::best {
namespace {

constexpr std::size_t kGangsTriedAgain = 32;

/// It depends on the number of shapes, and not on the number of pods.
Effort effortFor(const Problem& problem) {
  const auto shapes = std::ssize(problem.demands);
  return Effort(std::min<std::int64_t>(1'000'000 * (4 + shapes), 500'000'000));
}

Counts plus(Counts a, const Counts& b, std::int64_t times = 1) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += times * b[i];
  return a;
}

bool covers(const Counts& counts, const Counts& wanted) {
  return std::ranges::equal(counts, wanted, std::greater_equal());
}

/// The pods of one priority.
struct Level {
  std::vector<Load> loose;
  std::vector<Gang> gangs;
};

class Planner {
 public:
  Planner(const Problem& problem, std::span<const Gang> gangs)
      : problem_(&problem), effort_(effortFor(problem)), empty_(problem) {
    sortIntoLevels(gangs);
  }

  Solution run() && {
    Counts all = none();
    for (const auto& [priority, level] : levels_) all = plus(std::move(all), podsOf(level));
    const bool isSimple = levels_.size() == 1 && levels_.begin()->second.gangs.empty();
    Layout whole = extend(empty_, all, none(), isSimple ? 1 : 0.6);
    if (isSimple || whole.placed == all) return {std::move(whole), std::move(values_)};

    Layout layout = empty_;
    for (const auto& [priority, level] : levels_) layout = admit(layout, level);
    Layout repacked = extend(empty_, layout.placed, layout.placed, 1);
    if (repacked.isBetterThan(*problem_, layout)) layout = std::move(repacked);
    return {std::move(layout), std::move(values_)};
  }

 private:
  [[nodiscard]] Counts none() const { return Counts(problem_->demands.size()); }

  [[nodiscard]] bool isHopeless(std::size_t demand) const {
    const Shape& shape = *problem_->demands[demand].shape;
    for (std::size_t i = 0; i < problem_->offers.size(); ++i) {
      if (empty_.roomFor(*problem_, i) > 0 && problem_->offers[i].takes(shape)) return false;
    }
    return std::ranges::none_of(
        empty_.lots, [&](const Lot& lot) { return capacityOf(*lot.like, shape, 1) > 0; });
  }

  /// Pods that fit nowhere are left out, and so are gangs that need one.
  void sortIntoLevels(std::span<const Gang> gangs) {
    Counts loose;
    std::vector<bool> hopeless;
    for (std::size_t i = 0; i < problem_->demands.size(); ++i) {
      loose.push_back(problem_->demands[i].count);
      hopeless.push_back(isHopeless(i));
    }
    const auto priorityOf = [&](std::size_t i) { return problem_->demands[i].shape->priority; };
    for (Gang gang : gangs) {
      std::int32_t priority = std::numeric_limits<std::int32_t>::min();
      bool isDoomed = false;
      for (const Gang::Part& part : gang.parts) {
        loose[part.demand] -= part.needed + part.optional;
        priority = std::max(priority, priorityOf(part.demand));
        isDoomed = isDoomed || (part.needed > 0 && hopeless[part.demand]);
      }
      std::erase_if(gang.parts, [&](const Gang::Part& part) { return hopeless[part.demand]; });
      std::ranges::sort(gang.parts);
      if (!isDoomed) levels_[priority].gangs.push_back(std::move(gang));
    }
    for (std::size_t i = 0; i < loose.size(); ++i) {
      if (loose[i] > 0 && !hopeless[i]) levels_[priorityOf(i)].loose.push_back({i, loose[i]});
    }
    for (auto& [priority, level] : levels_) std::ranges::sort(level.gangs, {}, &Gang::parts);
  }

  [[nodiscard]] Counts podsOf(const Level& level) const {
    Counts pods = none();
    for (const Load& load : level.loose) pods[load.demand] += load.count;
    for (const Gang& gang : level.gangs) add(pods, gang, true, true);
    return pods;
  }

  static void add(Counts& pods, const Gang& gang, bool needed, bool optional) {
    for (const Gang::Part& part : gang.parts)
      pods[part.demand] += (needed ? part.needed : 0) + (optional ? part.optional : 0);
  }

  /// Adds what it can of a level. A plan that may break gangs shows which of them to keep.
  Layout admit(const Layout& base, const Level& level) {
    const Counts all = podsOf(level);
    Layout layout = grow(base, all);
    if (level.gangs.empty() || layout.placed == plus(all, base.placed)) return layout;

    Level kept = level;
    std::vector<Gang> dropped;
    for (bool isWhole = false; !isWhole;) {
      const Seating seating = seat(kept.gangs, podsOf(kept), plus(layout.placed, base.placed, -1));
      Counts needed = none();
      std::vector<Gang> gangs = std::exchange(kept.gangs, {});
      for (std::size_t i = 0; i < gangs.size(); ++i) {
        if (seating.isSeated[i]) add(needed, gangs[i], true, false);
        (seating.isSeated[i] ? kept.gangs : dropped).push_back(std::move(gangs[i]));
      }
      layout = grow(base, needed);
      isWhole = layout.placed == plus(needed, base.placed);
    }
    std::ranges::stable_sort(dropped, {}, &Gang::needed);

    Counts rest = podsOf({level.loose, {}});
    for (const Gang& gang : kept.gangs) add(rest, gang, false, true);
    Layout gangsFirst = growByGangs(layout, dropped, rest);
    if (rest == none()) return gangsFirst;
    const Layout gangsLast = growByGangs(grow(layout, rest), dropped, none());
    return gangsLast.isBetterThan(*problem_, gangsFirst) ? gangsLast : gangsFirst;
  }

  /// Adds each of `gangs` that fits whole, and then what it can of `rest`.
  Layout growByGangs(Layout layout, std::span<const Gang> gangs, Counts rest) {
    std::set<std::vector<Gang::Part>> failed;
    for (const Gang& gang : gangs) {
      if (failed.size() == kGangsTriedAgain || failed.contains(gang.parts)) continue;
      Counts needed = none();
      add(needed, gang, true, false);
      Layout trial = grow(layout, needed);
      if (trial.placed == plus(needed, layout.placed)) {
        layout = std::move(trial);
        add(rest, gang, false, true);
      } else {
        failed.insert(gang.parts);
      }
    }
    return grow(layout, rest);
  }

  /// Adds what it can of `more` and loses nothing of `base`, though its pods may move.
  Layout grow(const Layout& base, const Counts& more) {
    const Counts all = plus(more, base.placed);
    Layout onTop = extend(base, more, none(), 0.15);
    if (onTop.placed == all || base.placed == none() || effort_.isSpent()) return onTop;
    const Layout afresh = extend(empty_, all, base.placed, 0.15);
    const bool isBetter =
        covers(afresh.placed, base.placed) && afresh.isBetterThan(*problem_, onTop);
    return isBetter ? afresh : onTop;
  }

  /// A zero-or-max group that is used in part is tried both whole and not at all.
  Layout extend(Layout base, const Counts& pods, const Counts& owed, double share) {
    Effort effort = effort_.part(share);
    Layout layout = extendFreely(base, pods, owed, effort);
    for (std::optional<std::size_t> group; (group = firstUsedInPart(layout));) {
      Layout without = base;
      without.banned[*group] = true;
      layout = extendFreely(without, pods, owed, effort);
      if (base.roomFor(*problem_, *group) == sizeOf(*group)) {
        base.buy(*problem_, *group, sizeOf(*group));
        Layout with = extendFreely(base, pods, owed, effort);
        if (roundedUp(with).isBetterThan(*problem_, roundedUp(layout))) {
          layout = std::move(with);
          continue;
        }
      }
      base = std::move(without);
    }
    return layout;
  }

  [[nodiscard]] std::int64_t sizeOf(std::size_t offer) const {
    return roomFor(problem_->offers[offer], problem_->limits);
  }

  [[nodiscard]] std::optional<std::size_t> firstUsedInPart(const Layout& layout) const {
    for (std::size_t i = 0; i < layout.bought.size(); ++i) {
      if (problem_->offers[i].zeroOrMax && layout.bought[i] > 0 && layout.bought[i] < sizeOf(i))
        return i;
    }
    return std::nullopt;
  }

  [[nodiscard]] Layout roundedUp(Layout layout) const {
    while (const auto group = firstUsedInPart(layout)) layout.bought[*group] = sizeOf(*group);
    return layout;
  }

  Layout extendFreely(Layout layout, Counts pods, const Counts& owed, Effort& effort) {
    Counts entangled = none();
    for (std::size_t i = 0; i < pods.size(); ++i) {
      if (problem_->isEntangled[i]) std::swap(entangled[i], pods[i]);
    }
    Effort share = effort.part(0.3);
    placeEntangled(*problem_, layout, entangled, share);
    values_ = placeByPatterns(*problem_, layout, pods, owed, effort);
    return layout;
  }

  const Problem* problem_;
  Effort effort_;
  Layout empty_;
  std::map<std::int32_t, Level, std::greater<>> levels_;
  std::vector<double> values_;
};

}  // namespace

Solution solve(const Problem& problem, std::span<const Gang> gangs) {
  return Planner(problem, gangs).run();
}

}  // namespace gpuscale::estimator::best
