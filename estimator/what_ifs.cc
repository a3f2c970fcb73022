// What a Snapshot does inside a Fork, and how that is undone.

#include <utility>

#include "estimator/devices/device_room.h"
#include "estimator/snapshot.h"

namespace gpuscale::estimator {

NodeId Snapshot::addNode(NodeState state) {
  state.imagined = true;
  nodes_.push_back(std::move(state));
  countResidents(nodes_.size() - 1, 1);
  undo_.push_back({Undo::Of::kAddNode, nodes_.size() - 1});
  journal_.note(nodes_.size() - 1, false);
  return nodes_.size() - 1;
}

const Grants& Snapshot::place(NodeId id, const Demand& pods, std::span<const std::uint32_t> cards) {
  recordTaking(Undo::Of::kPlace, id, pods.shape);
  NodeState& state = nodes_[id];
  state.add({pods.sample, pods.shape, pods.count, true,
             state.room.takeDevices(*pods.shape, pods.count, cards)});
  census_.count(pods.shape->ties, id, pods.count);
  return state.residents.back().grants;
}

std::optional<Grants> Snapshot::equip(NodeId id, const ShapePtr& shape) {
  Room& room = nodes_[id].room;
  if (!room.devices() || !shape->missingClaim.empty() || homeOf(*shape).value_or(id) != id ||
      room.devices()->capacityFor(*shape, 1) == 0) {
    return std::nullopt;
  }
  recordTaking(Undo::Of::kEquip, id, shape);
  return room.takeDevices(*shape, 1);
}

void Snapshot::hide(NodeId id) {
  if (std::exchange(nodes_[id].hidden, true)) return;
  undo_.push_back({Undo::Of::kHide, id});
  journal_.note(id);
}

std::vector<NodeId> Snapshot::changedByWhatIfs() const {
  std::vector<NodeId> ids;
  for (const Undo& undo : undo_) {
    if (!nodes_[undo.node].imagined) ids.push_back(undo.node);
  }
  return ids;
}

void Snapshot::countResidents(NodeId id, std::int64_t sign) {
  for (const Resident& resident : nodes_[id].residents)
    census_.count(resident.shape->ties, id, sign * resident.count);
}

void Snapshot::recordTaking(Undo::Of of, NodeId id, const ShapePtr& shape) {
  undo_.push_back({of, id, shape, nodes_[id].room.devices(), nodes_[id].room.cards()});
  journal_.note(id);
  for (const ClaimNeed& need : shape->claims) {
    if (need.shared) imaginedHomes_[*need.shared].push_back(id);
  }
}

void Snapshot::undoTaking(const Undo& undo) {
  nodes_[undo.node].room.setDevices(undo.devices);
  nodes_[undo.node].room.setCards(undo.cards);
  for (const ClaimNeed& need : undo.shape->claims) {
    if (!need.shared) continue;
    std::vector<NodeId>& homes = imaginedHomes_[*need.shared];
    homes.pop_back();
    if (homes.empty()) imaginedHomes_.erase(*need.shared);
  }
}

void Snapshot::rollBackTo(std::size_t mark) {
  for (; undo_.size() > mark; undo_.pop_back()) {
    NodeState& state = nodes_[undo_.back().node];
    journal_.note(undo_.back().node);
    switch (undo_.back().of) {
      case Undo::Of::kAddNode:
        countResidents(nodes_.size() - 1, -1);
        nodes_.pop_back();
        break;
      case Undo::Of::kPlace:
        census_.count(state.residents.back().shape->ties, undo_.back().node,
                      -state.residents.back().count);
        state.removeResident(state.residents.size() - 1);
        undoTaking(undo_.back());
        break;
      case Undo::Of::kEquip:
        undoTaking(undo_.back());
        break;
      case Undo::Of::kHide:
        state.hidden = false;
        break;
    }
  }
}

}  // namespace gpuscale::estimator
