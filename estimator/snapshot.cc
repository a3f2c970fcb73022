#include "estimator/snapshot.h"

#include <algorithm>

#include <fmt/format.h>

#include "estimator/cards/card_room.h"
#include "estimator/devices/device_book.h"

namespace gpuscale::estimator {
namespace {

bool takesRoom(const kube::PodPtr& pod) {
  return pod && pod->isBound() && !pod->isFinished();
}

void account(NodeState& state, const Shape& shape, std::int64_t count) {
  state.room.charge(shape, count);
  state.scored.add(kCpuId, shape.scoredCpu, count);
  state.scored.add(kMemoryId, shape.scoredMemory, count);
}

std::shared_ptr<const gpu::CardAsk> cardsOf(const kube::Pod& pod, const Shape& plain) {
  auto ask =
      plain.wantsSharedCards ? gpu::cardAskOf(*pod.spec, pod.meta.annotations) : std::nullopt;
  return ask ? std::make_shared<const gpu::CardAsk>(*std::move(ask)) : nullptr;
}

/// A pod holds the cards that the scheduler has noted on it. The others then take what has room.
void recountCards(NodeState& state) {
  if (!state.room.cards()) return;
  const auto cards = std::make_shared<CardRoom>(state.room.cards()->emptied());
  std::vector<const gpu::CardAsk*> unrecorded;
  for (const Resident& resident : state.residents) {
    const gpu::CardAsk* ask = resident.shape->cards.get();
    if (ask == nullptr || !cards->serves(*ask)) continue;
    const gpu::CardIndices recorded =
        gpu::recordedCards(resident.pod->meta.annotations, cards->hardware());
    cards->takeExactly(*ask, recorded);
    if (recorded.empty()) unrecorded.push_back(ask);
  }
  for (const gpu::CardAsk* ask : unrecorded) cards->take(*ask);
  state.room.setCards(cards);
}

}  // namespace

void NodeState::add(Resident resident) {
  account(*this, *resident.shape, resident.count);
  resident.isTerminating = resident.pod && resident.pod->meta.deleted;
  residents.push_back(std::move(resident));
}

void NodeState::removeResident(std::size_t index) {
  account(*this, *residents[index].shape, -residents[index].count);
  residents.erase(residents.begin() + static_cast<std::ptrdiff_t>(index));
}

Snapshot::Snapshot() : devices_(std::make_unique<DeviceBook>()) {}
Snapshot::~Snapshot() = default;

NodeId Snapshot::updateNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  const std::string& name = (after ? after : before)->meta.name;
  const NodeId id = findOrAdd(name);
  nodeCount_ += (after ? 1 : 0) - (nodes_[id].node ? 1 : 0);
  NodeState state = after ? emptyState(after) : NodeState();
  if (after) state.room.setDevices(devices_->roomOf(name, state.allocatable));
  for (Resident& resident : nodes_[id].residents) state.add(std::move(resident));
  recountCards(state);
  nodes_[id] = std::move(state);
  journal_.note(id, false);
  touch(id, name);
  return id;
}

void Snapshot::updatePod(const kube::PodPtr& before, const kube::PodPtr& after) {
  if (renewResident(before, after)) return;
  // Added first, so that a shape which only this pod has is not dropped and made again.
  if (takesRoom(after)) {
    const NodeId id = findOrAdd(after->nodeName);
    const ShapePtr shape = residentShapeOf(*after);
    nodes_[id].add({after, shape});
    census_.count(*after, shape->ties, id, 1);
    if (shape->cards) recountCards(nodes_[id]);
    (after->meta.deleted ? changed_ : filled_).insert(id);
    journal_.note(id);
  }
  if (takesRoom(before)) {
    const NodeId id = findOrAdd(before->nodeName);
    const std::vector<Resident>& residents = nodes_[id].residents;
    const auto old = std::ranges::find(residents, before, &Resident::pod);
    if (old != residents.end()) {
      const ShapePtr shape = old->shape;
      nodes_[id].removeResident(old - residents.begin());
      census_.count(*before, shape->ties, id, -1);
      if (shape->cards) recountCards(nodes_[id]);
    }
    touch(id, before->nodeName);
  }
}

/// The commonest event, a change of status, leaves the node's room as it is. False for any other.
bool Snapshot::renewResident(const kube::PodPtr& before, const kube::PodPtr& after) {
  if (!takesRoom(before) || !takesRoom(after) || before->spec != after->spec ||
      before->nodeName != after->nodeName || before->meta.deleted != after->meta.deleted ||
      before->meta.labels != after->meta.labels ||
      before->meta.annotations != after->meta.annotations) {
    return false;
  }
  const NodeId id = findOrAdd(after->nodeName);
  const auto resident = std::ranges::find(nodes_[id].residents, before, &Resident::pod);
  if (resident == nodes_[id].residents.end()) return false;
  resident->pod = after;
  filled_.insert(id);
  return true;
}

void Snapshot::updateDevices(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  for (const std::string& name : devices_->update(before, after)) {
    const std::optional<NodeId> id = find(name);
    if (!id) continue;
    nodes_[*id].room.setDevices(devices_->roomOf(name, nodes_[*id].allocatable));
    touch(*id, name);
  }
}

Snapshot::Changes Snapshot::takeChanged() {
  return {filled_.take(), changed_.take()};
}

std::optional<NodeId> Snapshot::find(const std::string& name) const {
  const auto found = ids_.find(name);
  if (found == ids_.end() || !nodes_[found->second].node) return std::nullopt;
  return found->second;
}

ShapePtr Snapshot::shapeOf(const kube::Pod& pod) {
  const kube::PodSpec& spec = *pod.spec;
  const ShapePtr plain = shapes_.shapeOf(pod.spec);
  VolumeBook::Needs volumes = volumes_.needsOf(pod);
  return shapes_.shapeOf(
      pod.spec, {devices_->needsOf(pod),
                 census_.tiesOf(pod.meta.ns, pod.meta.labels, spec, volumes.shared, nodes_),
                 std::move(volumes.volumes), ignoresSingleCards_ ? nullptr : cardsOf(pod, *plain)});
}

/// A bound pod's devices and volumes are settled. What is left is what it means to other pods.
ShapePtr Snapshot::residentShapeOf(const kube::Pod& pod) {
  const ShapePtr plain = shapes_.shapeOf(pod.spec);
  return shapes_.shapeOf(pod.spec,
                         {.ties = census_.marksOf(pod.meta.ns, pod.meta.labels, *pod.spec),
                          .cards = cardsOf(pod, *plain)});
}

std::optional<NodeId> Snapshot::homeOf(const Shape& shape) const {
  std::optional<NodeId> home;
  for (const ClaimNeed& need : shape.claims) {
    const std::optional<NodeId> own = need.shared ? homeOf(*need.shared) : std::nullopt;
    if (own) home = home.value_or(*own) == *own ? *own : kNowhere;
  }
  return home;
}

/// A claim on a node that a what-if has taken out is free again.
std::optional<NodeId> Snapshot::homeOf(const kube::Key& claim) const {
  NodeId home = kNowhere;
  if (const auto imagined = imaginedHomes_.find(claim); imagined != imaginedHomes_.end()) {
    home = imagined->second.back();
  } else if (const kube::ClaimPtr real = devices_->findClaim(claim); !real || !real->allocation) {
    return std::nullopt;
  } else if (const std::string* name = devices_->nodeOf(*real)) {
    home = find(*name).value_or(kNowhere);
  }
  return home != kNowhere && nodes_[home].hidden ? std::nullopt : std::optional(home);
}

std::string Snapshot::obstacleTo(const Shape& shape) const {
  for (const ClaimNeed& need : shape.claims) {
    const std::optional<NodeId> home = need.shared ? homeOf(*need.shared) : std::nullopt;
    if (!home || !need.shared) continue;
    if (*home == kNowhere) {
      return fmt::format("claim {}: {} is allocated to devices of no known node", need.name,
                         need.shared->toString());
    }
    return describeFullHome(need,
                            nodes_[*home].imagined ? "a new node" : nodes_[*home].node->meta.name);
  }
  return "";
}

bool Snapshot::hasDevices(const kube::Pod& pod) const {
  if (devices_->servedPods().contains(pod.meta.uid)) return true;
  if (pod.spec->claims.empty() && pod.generatedClaims.empty()) return false;
  return std::ranges::any_of(pod.claimKeys(), [&](const kube::Key& key) {
    const kube::ClaimPtr claim = devices_->findClaim(key);
    if (!claim || !claim->allocation) return false;
    return !pod.sharesClaim(key.name) ||
           std::ranges::count(claim->reservedFor, pod.meta.name, &kube::Consumer::name) > 0;
  });
}

bool Snapshot::lacksDevices(const kube::Pod& pod) {
  const std::optional<NodeId> id = find(pod.nodeName);
  if (!id || pod.isFinished() || hasDevices(pod)) return false;
  const Room& room = nodes_[*id].room;
  if (!room.devices() && pod.spec->claims.empty()) return false;
  const ShapePtr shape = shapeOf(pod);
  return shape->hasClaims || (room.devices() && !room.devices()->wantedBy(*shape).empty());
}

NodeState Snapshot::emptyState(kube::NodePtr node, std::span<const kube::SlicePtr> slices) {
  const Amounts allocatable = shapes_.resources().amountsOf(node->allocatable);
  Room room(allocatable, devices_->emptyRoom(slices, allocatable), CardRoom::of(*node));
  return {.node = std::move(node), .room = std::move(room), .allocatable = allocatable};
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
  journal_.note(id);
  if (nodes_[id].node || !nodes_[id].residents.empty()) return;
  ids_.erase(name);
  unused_.insert(id);
}

}  // namespace gpuscale::estimator
