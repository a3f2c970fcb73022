#include "estimator/devices/allocator.h"

#include <algorithm>
#include <ranges>

namespace gpuscale::estimator {
namespace {

using Outcome = SearchResult::Outcome;

class Search {
 public:
  Search(const Inventory& inventory, std::span<const MatchedClaim* const> claims, DeviceUse& use)
      : inventory_(&inventory), claims_(claims), use_(&use) {}

  SearchResult run() && {
    for (std::size_t claim = 0; claim < claims_.size(); ++claim) {
      if (!claims_[claim]->error.empty())
        return {Outcome::kError, {}, claims_[claim]->error, claim};
    }
    findOverdrawnPools();
    result_.outcome = meetFrom({0, 0});
    // Admin access holds a device only for the length of the search.
    for (const Pick& pick : result_.picks) {
      if (pick.alternative->source->adminAccess) hold(pick, -1);
    }
    return std::move(result_);
  }

 private:
  struct Position {
    std::size_t claim;
    std::size_t request;
  };

  /// One overdrawn counter blocks every device of its pool that consumes any.
  void findOverdrawnPools() {
    for (const Inventory::Pool& pool : inventory_->pools) {
      if (pool.sets.begin == pool.sets.end) continue;
      const std::uint32_t end = inventory_->sets[pool.sets.end - 1].gauges.end;
      for (std::uint32_t gauge = inventory_->sets[pool.sets.begin].gauges.begin; gauge < end;
           ++gauge) {
        if (use_->drawn[gauge] > inventory_->totals[gauge]) overdrawn_.push_back(&pool);
      }
    }
  }

  /// Meets the request at `at`, and all after it.
  Outcome meetFrom(Position at) {
    if (at.claim == claims_.size()) return Outcome::kFound;
    if (at.request == claims_[at.claim]->requests.size()) return meetFrom({at.claim + 1, 0});
    if (isAnyLaterRequestHopeless(at)) return Outcome::kNoFit;
    const auto picked = std::ranges::count(result_.picks, at.claim, &Pick::claim);
    for (const MatchedAlternative& alternative : claims_[at.claim]->requests[at.request]) {
      const std::int64_t count = alternative.source->count.value_or(0);
      if (picked + count > kube::kMaxDevicesPerClaim) continue;
      const Outcome outcome = count > 0
                                  ? pickSome(at, alternative, alternative.candidates, count)
                                  : pickAll(at, alternative, kube::kMaxDevicesPerClaim - picked);
      if (outcome != Outcome::kNoFit) return outcome;
    }
    return Outcome::kNoFit;
  }

  Outcome pickSome(Position at, const MatchedAlternative& alternative,
                   std::span<const Candidate> from, std::int64_t count) {
    if (count == 0) return meetFrom({at.claim, at.request + 1});
    if (count > 1 && !mayHave(alternative, from, count)) return Outcome::kNoFit;
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (++steps_ > kMaxSearchSteps) return Outcome::kGaveUp;
      const Pick pick{at.claim, &alternative, &from[i]};
      if (isInUse(pick)) continue;
      if (from[i].error != nullptr) return fail(at, describeError(from[i], *inventory_));
      if (!isAvailable(alternative, from[i]) || !meetsConstraints(pick)) continue;
      push(pick);
      const Outcome outcome = pickSome(at, alternative, from.subspan(i + 1), count - 1);
      if (outcome == Outcome::kFound) return outcome;
      popTo(result_.picks.size() - 1);
      if (outcome != Outcome::kNoFit) return outcome;
    }
    return Outcome::kNoFit;
  }

  Outcome pickAll(Position at, const MatchedAlternative& alternative, std::int64_t most) {
    const std::size_t mark = result_.picks.size();
    Outcome outcome = Outcome::kFound;
    for (const Candidate& candidate : alternative.candidates) {
      const Pick pick{at.claim, &alternative, &candidate};
      if (wasTooFullAtStart(candidate)) continue;
      if (--most < 0 || isInUse(pick) || !isAvailable(alternative, candidate)) {
        outcome = Outcome::kNoFit;
      } else if (!meetsConstraints(pick)) {
        outcome = fail(at, "it asks for all devices, and they break one of its constraints");
      }
      if (outcome != Outcome::kFound) break;
      push(pick);
    }
    if (outcome == Outcome::kFound) {
      outcome =
          result_.picks.size() == mark ? Outcome::kNoFit : meetFrom({at.claim, at.request + 1});
    }
    if (outcome != Outcome::kFound) popTo(mark);
    return outcome;
  }

  /// Such a shareable device is not among "all".
  [[nodiscard]] bool wasTooFullAtStart(const Candidate& candidate) const {
    std::vector<Draw> share = candidate.share;
    for (const Pick& pick : result_.picks) {
      if (pick.candidate->device != candidate.device) continue;
      for (std::size_t i = 0; i < share.size(); ++i)
        share[i].amount -= pick.candidate->share[i].amount;
    }
    return !use_->covers(*inventory_, share);
  }

  [[nodiscard]] bool isInUse(const Pick& pick) const {
    const DeviceId id = pick.candidate->device;
    if (!pick.alternative->source->adminAccess) return use_->holders[id].exclusive > 0;
    return !isShareable(id) && std::ranges::any_of(result_.picks, [&](const Pick& earlier) {
      return earlier.claim == pick.claim && earlier.candidate->device == id;
    });
  }

  [[nodiscard]] bool isAvailable(const MatchedAlternative& alternative,
                                 const Candidate& candidate) const {
    const Inventory::Device& device = inventory_->devices[candidate.device];
    const DeviceUse::Holders& holders = use_->holders[candidate.device];
    if (!candidate.isTolerated || (holders.exclusive > 0 && !alternative.source->adminAccess))
      return false;
    if (!use_->covers(*inventory_, candidate.share)) return false;
    if (holders.shares > 0 || device.source->consumes.empty()) return true;
    return use_->covers(*inventory_, device.counters) &&
           std::ranges::count(overdrawn_, &inventory_->pools[device.pool]) == 0;
  }

  [[nodiscard]] bool meetsConstraints(const Pick& pick) const {
    const std::vector<MatchedConstraint>& constraints = claims_[pick.claim]->constraints;
    for (std::size_t i = 0; i < constraints.size(); ++i) {
      const auto isCovered = [&](const Pick& one) {
        return one.claim == pick.claim && (one.alternative->constraints >> i & 1U) != 0;
      };
      if (!isCovered(pick)) continue;
      const std::int32_t value = constraints[i].values[pick.candidate->device];
      if (value == MatchedConstraint::kAbsent) return false;
      for (const Pick& earlier : result_.picks | std::views::filter(isCovered)) {
        const bool isSame = constraints[i].values[earlier.candidate->device] == value;
        if (isSame == constraints[i].wantsDistinct) return false;
      }
    }
    return true;
  }

  /// False only if `from` has fewer than `count` devices that could each be taken now. Where a
  /// selector fails, the search must get as far as the scheduler's would, so it is true.
  [[nodiscard]] bool mayHave(const MatchedAlternative& alternative, std::span<const Candidate> from,
                             std::int64_t count) {
    return alternative.hasErrors || std::ranges::any_of(from, [&](const Candidate& candidate) {
             ++steps_;
             return isAvailable(alternative, candidate) && --count == 0;
           });
  }

  [[nodiscard]] bool isAnyLaterRequestHopeless(Position at) {
    const auto mayBeMet = [&](const MatchedAlternative& alternative) {
      return mayHave(alternative, alternative.candidates, alternative.source->count.value_or(1));
    };
    for (std::size_t request = at.request; at.claim < claims_.size(); ++at.claim, request = 0) {
      for (const auto& alternatives : std::span(claims_[at.claim]->requests).subspan(request)) {
        if (std::ranges::any_of(alternatives, &MatchedAlternative::hasErrors)) return false;
        if (std::ranges::none_of(alternatives, mayBeMet)) return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool isShareable(DeviceId id) const {
    return inventory_->devices[id].source->isShareable;
  }

  void hold(const Pick& pick, int sign) {
    const DeviceId id = pick.candidate->device;
    // Admin access to a device that is in use draws its counters a second time.
    if (use_->holders[id].exclusive > (sign > 0 ? 0 : 1))
      use_->draw(inventory_->devices[id].counters, sign);
    use_->hold(*inventory_, id, isShareable(id) ? &pick.candidate->share : nullptr, sign);
  }

  void push(const Pick& pick) {
    hold(pick, 1);
    result_.picks.push_back(pick);
  }

  void popTo(std::size_t size) {
    for (; result_.picks.size() > size; result_.picks.pop_back()) hold(result_.picks.back(), -1);
  }

  Outcome fail(Position at, std::string error) {
    result_.error = std::move(error);
    result_.claimAtFault = at.claim;
    return Outcome::kError;
  }

  const Inventory* inventory_;
  std::span<const MatchedClaim* const> claims_;
  DeviceUse* use_;
  std::vector<const Inventory::Pool*> overdrawn_;
  SearchResult result_;
  std::int64_t steps_ = 0;
};

}  // namespace

SearchResult allocate(const Inventory& inventory, std::span<const MatchedClaim* const> claims,
                      DeviceUse& use) {
  return Search(inventory, claims, use).run();
}

}  // namespace gpuscale::estimator
