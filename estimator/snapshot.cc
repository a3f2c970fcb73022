#include "estimator/snapshot.h"

#include <algorithm>

namespace gpuscale::estimator {
namespace {

bool takesRoom(const kube::PodPtr& pod) {
  return pod && pod->isBound() && !pod->isFinished();
}

void account(NodeState& state, const Shape& shape, std::int64_t count) {
  state.room.take(shape, count);
  state.scored.add(kCpuId, shape.scoredCpu, count);
  state.scored.add(kMemoryId, shape.scoredMemory, count);
}

}  // namespace

void NodeState::add(Resident resident) {
  account(*this, *resident.shape, resident.count);
  residents.push_back(std::move(resident));
}

void NodeState::removeResident(std::size_t index) {
  account(*this, *residents[index].shape, -residents[index].count);
  residents.erase(residents.begin() + static_cast<std::ptrdiff_t>(index));
}

NodeId Snapshot::updateNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  const std::string& name = (after ? after : before)->meta.name;
  const NodeId id = findOrAdd(name);
  nodeCount_ += (after ? 1 : 0) - (nodes_[id].node ? 1 : 0);
  NodeState state = after ? emptyState(after) : NodeState();
  for (Resident& resident : nodes_[id].residents) state.add(std::move(resident));
  nodes_[id] = std::move(state);
  touch(id, name);
  return id;
}

void Snapshot::updatePod(const kube::PodPtr& before, const kube::PodPtr& after) {
  // Added first, so that a shape which only this pod has is not dropped and made again.
  if (takesRoom(after)) {
    const NodeId id = findOrAdd(after->nodeName);
    nodes_[id].add({after, shapes_.shapeOf(after->spec)});
    touch(id, after->nodeName);
  }
  if (takesRoom(before)) {
    const NodeId id = findOrAdd(before->nodeName);
    const std::vector<Resident>& residents = nodes_[id].residents;
    const auto old = std::ranges::find(residents, before, &Resident::pod);
    if (old != residents.end()) nodes_[id].removeResident(old - residents.begin());
    touch(id, before->nodeName);
  }
}

std::optional<NodeId> Snapshot::find(const std::string& name) const {
  const auto found = ids_.find(name);
  if (found == ids_.end() || !nodes_[found->second].node) return std::nullopt;
  return found->second;
}

NodeState Snapshot::emptyState(kube::NodePtr node) {
  const Amounts allocatable = shapes_.resources().amountsOf(node->allocatable);
  return {.node = std::move(node), .allocatable = allocatable, .room = Room(allocatable)};
}

NodeId Snapshot::addNode(NodeState state) {
  state.imagined = true;
  nodes_.push_back(std::move(state));
  undo_.push_back({Undo::Of::kAddNode, nodes_.size() - 1});
  return nodes_.size() - 1;
}

void Snapshot::place(NodeId id, const Demand& pods) {
  nodes_[id].add({pods.sample, pods.shape, pods.count, true});
  undo_.push_back({Undo::Of::kPlace, id});
}

void Snapshot::hide(NodeId id) {
  if (!std::exchange(nodes_[id].hidden, true)) undo_.push_back({Undo::Of::kHide, id});
}

NodeId Snapshot::findOrAdd(const std::string& name) {
  const auto [entry, isNew] = ids_.try_emplace(name, nodes_.size());
  if (isNew && unused_.empty()) {
    nodes_.emplace_back();
  } else if (isNew) {
    entry->second = unused_.extract(unused_.begin()).value();
  }
  return entry->second;
}

void Snapshot::touch(NodeId id, const std::string& name) {
  changed_.insert(id);
  if (nodes_[id].node || !nodes_[id].residents.empty()) return;
  ids_.erase(name);
  unused_.insert(id);
}

void Snapshot::rollBackTo(std::size_t mark) {
  for (; undo_.size() > mark; undo_.pop_back()) {
    NodeState& state = nodes_[undo_.back().node];
    switch (undo_.back().of) {
      case Undo::Of::kAddNode:
        nodes_.pop_back();
        break;
      case Undo::Of::kPlace:
        state.removeResident(state.residents.size() - 1);
        break;
      case Undo::Of::kHide:
        state.hidden = false;
        break;
    }
  }
}

}  // namespace gpuscale::estimator
