#include "autoscaler/offline/estimate.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "autoscaler/offline/dump.h"
#include "autoscaler/offline/placements.h"
#include "autoscaler/offline/question.h"
#include "autoscaler/stock_options.h"
#include "base/text.h"

namespace gpuscale::autoscaler {
namespace {

struct Answer : Question {
  estimator::Plan plan;
  std::vector<Served> served;  // For each need.

  /// The place of its gang in the errand, if it has one.
  [[nodiscard]] std::optional<std::size_t> gangOf(const Need& need) const {
    const auto found = need.role ? muster.places.find(need.role->group) : muster.places.end();
    return found == muster.places.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] const std::string* lackOf(const Need& need) const {
    const auto found =
        need.role ? muster.shortHanded.find(need.role->group) : muster.shortHanded.end();
    return found == muster.shortHanded.end() ? nullptr : &found->second;
  }
};

/// Of the needs that share a shape, gangs get the places that they can't do without. Then the
/// earlier needs get the rest.
void sharePlaces(Answer& answer) {
  std::vector<estimator::Fate> places = answer.plan.fates;
  std::vector<estimator::Gang> gangs = answer.errand.gangs;
  for (const std::size_t demand : answer.demandOf) answer.served.push_back({demand});
  for (const bool isForQuorums : {true, false}) {
    for (std::size_t i = 0; i < answer.needs.size(); ++i) {
      const Need& need = answer.needs[i];
      Served& served = answer.served[i];
      const std::optional<std::size_t> gang = answer.gangOf(need);
      if (gang ? !answer.plan.isGangPlaced[*gang] : isForQuorums || answer.lackOf(need) != nullptr)
        continue;
      std::int64_t count = std::min(need.count - served.count, places[served.demand].placed);
      if (gang && isForQuorums) {
        auto& part =
            *std::ranges::find(gangs[*gang].parts, served.demand, &estimator::Gang::Part::demand);
        count = std::min(count, part.needed);
        part.needed -= count;
      }
      served.count += count;
      places[served.demand].placed -= count;
    }
  }
}

/// A group that would take the pod itself is held back by its gang.
estimator::Reasons reasonsFor(const Answer& answer, std::size_t index) {
  const Need& need = answer.needs[index];
  const estimator::Reasons& own = answer.plan.fates[answer.served[index].demand].reasons;
  const std::optional<std::size_t> gang = answer.gangOf(need);
  std::string otherwise = answer.lackOf(need) != nullptr ? *answer.lackOf(need) : "";
  if (gang && !answer.plan.isGangPlaced[*gang]) {
    otherwise = fmt::format("its gang needs {} at once, and they can't all be placed",
                            counted(answer.errand.gangs[*gang].needed(), "pod"));
  }
  if (otherwise.empty() && !own.empty()) return own;
  if (otherwise.empty()) otherwise = "no plan was found that places it beside the other pods";
  estimator::Reasons reasons;
  for (const estimator::Offer& offer : answer.errand.offers) {
    const auto found = std::ranges::find(own, offer.name, &estimator::Reasons::value_type::first);
    const bool fits = offer.takes(*answer.errand.demands[answer.served[index].demand].shape);
    const std::string room = fmt::format(
        "the group has room for {}", counted(roomFor(offer, answer.errand.limits), "more node"));
    reasons.emplace_back(offer.name, found != own.end() && !fits
                                         ? found->second
                                         : fmt::format("{}; {}", otherwise,
                                                       found != own.end() ? found->second : room));
  }
  return reasons;
}

std::vector<Estimate::Unplaced> listUnplaced(const Answer& answer) {
  std::vector<Estimate::Unplaced> lines;
  std::map<std::pair<kube::ObjectId, std::size_t>, std::size_t> lineOf;
  for (std::size_t i = 0; i < answer.needs.size(); ++i) {
    const Need& need = answer.needs[i];
    const Served& served = answer.served[i];
    if (served.count == need.count) continue;
    const auto [entry, isNew] = lineOf.try_emplace({need.workload, served.demand}, lines.size());
    if (isNew) lines.push_back({need.workload.key.toString(), 0, reasonsFor(answer, i)});
    lines[entry->second].count += need.count - served.count;
  }
  return lines;
}

Estimate::Bill itemize(const estimator::Bill& bill, std::span<const estimator::Offer> offers) {
  Estimate::Bill result{.pricePerHour = bill.pricePerHour, .placedPods = bill.placed};
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (bill.newNodes[i] == 0) continue;
    std::optional<double> price = offers[i].pricePerHour;
    if (price) *price *= static_cast<double>(bill.newNodes[i]);
    result.purchases.push_back({offers[i].name, bill.newNodes[i], price});
    result.totalNodes += bill.newNodes[i];
  }
  return result;
}

}  // namespace

Estimate estimate(const provider::NodeGroups& groups, kube::Manifests objects,
                  const EstimateOptions& options, Warnings& warnings) {
  const Settings& settings = options.settings;
  warnOfUnmodelled(groups, settings, warnings);
  for (const provider::NodeGroup& group : groups.groups) {
    if (!group.faults.empty())
      warnings.add(
          "faults",
          group.name + ": an estimate leaves faults out; use simulate to see what they do");
  }
  ClusterState state(settings.expendablePriorityCutoff);
  Answer answer{pose(groups, std::move(objects), settings, state, warnings)};
  const estimator::Errand& errand = answer.errand;
  estimator::Snapshot& snapshot = state.snapshot();
  const estimator::Snapshot::Fork fork(snapshot);
  equipBoundPods(snapshot, warnings);
  Random random(options.seed, "expander");
  answer.plan = estimator::makePlan(snapshot, errand, settings.policy(), random,
                                    stockOptionsOf(settings, groups, state, warnings));
  const estimator::Plan& plan = answer.plan;
  sharePlaces(answer);

  Estimate result{.policy = settings.policy(),
                  .bill = itemize(plan.bill, errand.offers),
                  .passedOver = plan.passedOver,
                  .lowerBound = lowerBoundOf(snapshot, errand, plan),
                  .stranded = strandedBy(snapshot, errand, plan, groups.accelerators),
                  .unplaced = listUnplaced(answer)};
  if (plan.ofStock) result.ofStock = itemize(*plan.ofStock, errand.offers);
  for (const Need& need : answer.needs) result.pods += need.count;
  if (options.listsPlacements)
    result.placements = listPlacements(groups, snapshot, errand, plan, answer.needs, answer.served);
  return result;
}

}  // namespace gpuscale::autoscaler
