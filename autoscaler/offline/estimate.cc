#include "autoscaler/offline/estimate.h"

#include <algorithm>
#include <map>

#include "autoscaler/offline/dump.h"
#include "autoscaler/offline/needs.h"
#include "autoscaler/stock_options.h"
#include "autoscaler/totals.h"
#include "estimator/devices/device_room.h"

namespace gpuscale::autoscaler {
namespace {

using estimator::NodeState;

/// The needs, merged by shape.
struct Demands {
  std::vector<estimator::Demand> list;
  std::vector<std::size_t> indexOfNeed;
};

Demands mergeByShape(const std::vector<Need>& needs) {
  Demands demands;
  std::map<std::uint64_t, std::size_t> indexOfShape;
  for (const Need& need : needs) {
    const estimator::ShapePtr& shape = need.shape;
    const auto [entry, isNew] = indexOfShape.try_emplace(shape->id, demands.list.size());
    if (isNew) demands.list.push_back({shape});
    demands.list[entry->second].count += need.count;
    demands.indexOfNeed.push_back(entry->second);
  }
  return demands;
}

/// A DaemonSet that is about to be applied takes room on the existing nodes too.
void addMissingDaemonSetPods(ClusterState& state) {
  for (const NodeState& node : state.snapshot().nodes()) {
    if (!node.node) continue;
    for (const kube::PodPtr& pod : state.daemonSetPodsFor(*node.node)) {
      const bool isThere = std::ranges::any_of(node.residents, [&](const auto& resident) {
        return kube::controllerIdOf(*resident.pod) == kube::controllerIdOf(*pod);
      });
      if (!isThere) state.apply(nullptr, pod);
    }
  }
}

std::vector<estimator::Offer> offersOf(const provider::NodeGroups& groups, ClusterState& state) {
  std::map<const provider::NodeGroup*, std::int64_t> sizes;
  for (const NodeState& node : state.snapshot().nodes()) {
    if (node.node) ++sizes[groups.claimantOf(*node.node)];
  }
  std::vector<estimator::Offer> offers;
  offers.reserve(groups.groups.size());
  for (const provider::NodeGroup& group : groups.groups) {
    const kube::NodePtr node = group.makeTemplate({.kwokTaint = false});
    const auto slices =
        group.makeDevices({}, gpu::NodeDevices::Uuids::kShared).slicesFor(node->meta.name);
    offers.push_back(state.offerOf(groups, group, node,
                                   std::vector<kube::SlicePtr>(slices.begin(), slices.end()),
                                   sizes[&group]));
  }
  return offers;
}

/// Of the needs that share a shape, the earlier ones get the places. Returns how many each gets.
std::vector<std::int64_t> sharePlaces(const std::vector<Need>& needs, const Demands& demands,
                                      const estimator::Plan& plan) {
  std::vector<std::int64_t> given(demands.list.size());
  std::vector<std::int64_t> placed;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const std::size_t demand = demands.indexOfNeed[i];
    const std::int64_t places = demands.list[demand].count - plan.outcomes[demand].unplaced;
    placed.push_back(std::min(needs[i].count, places - given[demand]));
    given[demand] += placed.back();
  }
  return placed;
}

std::vector<Estimate::Unplaced> listUnplaced(const std::vector<Need>& needs, const Demands& demands,
                                             const std::vector<std::int64_t>& placed,
                                             const estimator::Plan& plan) {
  std::vector<Estimate::Unplaced> lines;
  std::map<std::pair<kube::ObjectId, std::size_t>, std::size_t> lineOf;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (placed[i] == needs[i].count) continue;
    const std::size_t demand = demands.indexOfNeed[i];
    const auto [entry, isNew] = lineOf.try_emplace({needs[i].workload, demand}, lines.size());
    if (isNew)
      lines.push_back({needs[i].workload.key.toString(), 0, plan.outcomes[demand].reasons});
    lines[entry->second].count += needs[i].count - placed[i];
  }
  return lines;
}

/// For each group, the names of its new nodes. They avoid those of the existing ones.
std::vector<std::vector<std::string>> nameNewNodes(const provider::NodeGroups& groups,
                                                   const estimator::Snapshot& snapshot,
                                                   const estimator::Plan& plan) {
  std::vector<std::vector<std::string>> names(groups.groups.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (std::int64_t number = 0; std::ssize(names[i]) < plan.newNodes[i]; ++number) {
      std::string name = groups.groups[i].nodeName(number);
      if (!snapshot.find(name)) names[i].push_back(std::move(name));
    }
  }
  return names;
}

/// "driver/pool/device" for each device of one pod of `spot`. `like` is the node, or its template.
std::vector<std::string> nameDevices(const estimator::Placement& spot, std::int64_t pod,
                                     const NodeState& like, const std::string& nodeName) {
  std::vector<std::string> names;
  for (const estimator::Grant& grant :
       std::ranges::equal_range(spot.grants, pod, {}, &estimator::Grant::pod)) {
    const estimator::DeviceRoom& room = *like.room.devices();
    const estimator::Inventory::Device& device = room.inventory().devices[grant.device];
    kube::PoolId pool = room.hardware().pools[device.pool];
    if (spot.offer) pool.name.replace(0, like.node->meta.name.size(), nodeName);
    names.push_back(pool.toString() + '/' + device.source->name);
  }
  return names;
}

std::vector<Estimate::Placement> listPlacements(
    const provider::NodeGroups& groups, const estimator::Snapshot& snapshot,
    const std::vector<Need>& needs, const Demands& demands, const std::vector<std::int64_t>& placed,
    std::span<const estimator::Offer> offers, const estimator::Plan& plan) {
  const auto newNames = nameNewNodes(groups, snapshot, plan);
  struct Cursor {
    std::size_t spot = 0;
    std::int64_t pod = 0;
  };
  std::vector<Cursor> cursors(demands.list.size());
  std::vector<Estimate::Placement> lines;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const std::size_t demand = demands.indexOfNeed[i];
    for (std::int64_t pod = 0; pod < placed[i]; ++pod) {
      Cursor& cursor = cursors[demand];
      const estimator::Placement& spot = plan.outcomes[demand].placements[cursor.spot];
      Estimate::Placement& line = lines.emplace_back(Estimate::Placement{needs[i].nameOf(pod)});
      line.node =
          spot.offer ? newNames[*spot.offer][spot.node] : snapshot[spot.node].node->meta.name;
      const provider::NodeGroup* group =
          spot.offer ? &groups.groups[*spot.offer] : groups.claimantOf(*snapshot[spot.node].node);
      if (group != nullptr) line.group = group->name;
      line.devices =
          nameDevices(spot, cursor.pod,
                      spot.offer ? offers[*spot.offer].fresh : snapshot[spot.node], line.node);
      if (++cursor.pod == spot.count) cursor = {cursor.spot + 1};
    }
  }
  return lines;
}

}  // namespace

Estimate estimate(const provider::NodeGroups& groups, kube::Manifests objects,
                  const EstimateOptions& options, Warnings& warnings) {
  const Settings& settings = options.settings;
  warnOfUnmodelled(groups, settings, warnings);
  kwok::removeKwokTaint(objects);
  ClusterState state(settings.expendablePriorityCutoff);
  loadDump(groups, objects, state, warnings);
  addMissingDaemonSetPods(state);
  const std::vector<Need> needs = findNeeds(objects, state, warnings);
  estimator::Snapshot& snapshot = state.snapshot();
  const Demands demands = mergeByShape(needs);
  const estimator::Snapshot::Fork fork(snapshot);
  equipBoundPods(snapshot, warnings);
  std::vector<estimator::Offer> offers = offersOf(groups, state);
  const estimator::Limits limits =
      Totals(settings, groups, snapshot).limitsFor(offers, snapshot.nodeCount());

  Random random(options.seed, "expander");
  const estimator::Plan plan =
      estimator::makePlan(snapshot, demands.list, offers, limits, settings.policy(), random,
                          stockOptionsOf(settings, groups, state, warnings));

  Estimate result{.policy = settings.policy(),
                  .passedOver = plan.passedOver,
                  .pricePerHour = plan.pricePerHour,
                  .lowerBound = plan.lowerBound};
  for (std::size_t i = 0; i < groups.groups.size(); ++i) {
    if (plan.newNodes[i] == 0) continue;
    std::optional<double> price = groups.groups[i].pricePerHour;
    if (price) *price *= static_cast<double>(plan.newNodes[i]);
    result.purchases.push_back({groups.groups[i].name, plan.newNodes[i], price});
    result.totalNodes += plan.newNodes[i];
  }
  for (std::size_t i = 0; i < demands.list.size(); ++i) {
    result.pods += demands.list[i].count;
    result.unplacedPods += plan.outcomes[i].unplaced;
  }
  const std::vector<std::int64_t> placed = sharePlaces(needs, demands, plan);
  result.unplaced = listUnplaced(needs, demands, placed, plan);
  if (options.listsPlacements) {
    result.placements = listPlacements(groups, snapshot, needs, demands, placed, offers, plan);
  }
  return result;
}

}  // namespace gpuscale::autoscaler
