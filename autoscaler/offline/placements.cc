#include "autoscaler/offline/placements.h"

#include <algorithm>

#include <fmt/format.h>

#include "estimator/devices/device_room.h"

namespace gpuscale::autoscaler {
namespace {

/// For each group, the names of its new nodes. They avoid those of the existing ones.
std::vector<std::vector<std::string>> nameNewNodes(const provider::NodeGroups& groups,
                                                   const estimator::Snapshot& snapshot,
                                                   const estimator::Plan& plan) {
  std::vector<std::vector<std::string>> names(groups.groups.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (std::int64_t number = 0; std::ssize(names[i]) < plan.bill.newNodes[i]; ++number) {
      std::string name = groups.groups[i].nodeName(number);
      if (!snapshot.find(name)) names[i].push_back(std::move(name));
    }
  }
  return names;
}

/// "driver/pool/device" for each device of one pod of `spot`. `like` is the node, or its template.
std::vector<std::string> nameDevices(const estimator::Placement& spot, std::int64_t pod,
                                     const estimator::NodeState& like,
                                     const std::string& nodeName) {
  std::vector<std::string> names;
  for (const estimator::Grant& grant :
       std::ranges::equal_range(spot.grants, pod, {}, &estimator::Grant::pod)) {
    if (grant.isSharedCard()) {
      names.push_back(fmt::format("volcano.sh/{}/gpu-{}", nodeName, grant.device));
      continue;
    }
    const estimator::DeviceRoom& room = *like.room.devices();
    const estimator::Inventory::Device& device = room.inventory().devices[grant.device];
    kube::PoolId pool = room.hardware().pools[device.pool];
    if (spot.offer) pool.name.replace(0, like.node->meta.name.size(), nodeName);
    names.push_back(pool.toString() + '/' + device.source->name);
  }
  return names;
}

/// Walks through the places of one demand, pod by pod.
struct Cursor {
  std::vector<const estimator::Placement*> spots;
  std::size_t spot = 0;
  std::int64_t pod = 0;  // Among all of that spot.
};

}  // namespace

std::vector<Estimate::Placement> listPlacements(const provider::NodeGroups& groups,
                                                const estimator::Snapshot& snapshot,
                                                const estimator::Errand& errand,
                                                const estimator::Plan& plan,
                                                std::span<const Need> needs,
                                                std::span<const Served> served) {
  const auto newNames = nameNewNodes(groups, snapshot, plan);
  std::vector<Cursor> cursors(errand.demands.size());
  for (const estimator::Placement& spot : plan.placements)
    cursors[spot.demand].spots.push_back(&spot);
  std::vector<Estimate::Placement> lines;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    Cursor& cursor = cursors[served[i].demand];
    for (std::int64_t pod = 0; pod < served[i].count; ++pod) {
      const estimator::Placement& spot = *cursor.spots[cursor.spot];
      const std::size_t node = spot.node + (cursor.pod / spot.count);
      const estimator::NodeState& like =
          spot.offer ? errand.offers[*spot.offer].fresh : snapshot[node];
      const provider::NodeGroup* group =
          spot.offer ? &groups.groups[*spot.offer] : groups.claimantOf(*like.node);
      Estimate::Placement& line = lines.emplace_back(Estimate::Placement{needs[i].nameOf(pod)});
      if (group != nullptr) line.group = group->name;
      line.node = spot.offer ? newNames[*spot.offer][node] : like.node->meta.name;
      line.devices = nameDevices(spot, cursor.pod % spot.count, like, line.node);
      if (++cursor.pod < spot.count * spot.nodes) continue;
      ++cursor.spot;
      cursor.pod = 0;
    }
  }
  return lines;
}

}  // namespace gpuscale::autoscaler
