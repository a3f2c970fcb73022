#include "utilization/departures.h"

#include <algorithm>

#include "estimator/round_robin.h"

namespace gpuscale::utilization {

using estimator::NodeId;

void Departures::add(NodeId id, std::vector<Move> moves) {
  nodes_.insert(id);
  hosts_.try_emplace(id);
  if (id < arrivals_.size()) arrivals_[id].clear();
  for (Move& move : moves) {
    hosts_[move.from].push_back(move.to);
    if (move.to >= arrivals_.size()) arrivals_.resize(move.to + 1);
    arrivals_[move.to].push_back(std::move(move));
  }
}

void Departures::withdraw(NodeId id) {
  const auto hosts = hosts_.extract(id);
  if (!hosts) return;
  nodes_.erase(id);
  snapshot_->journal().note(id);
  for (const NodeId host : hosts.mapped()) {
    if (std::erase_if(arrivals_[host], [&](const Move& move) { return move.from == id; }) > 0)
      snapshot_->journal().note(host);
  }
}

std::span<const Move> Departures::movesTo(NodeId id) const {
  return id < arrivals_.size() ? std::span(arrivals_[id]) : std::span<const Move>();
}

bool Departures::keepsPromises(NodeId id) const {
  if (movesTo(id).empty()) return true;
  const estimator::NodeState& state = (*snapshot_)[id];
  estimator::Room room = state.room;
  return std::ranges::all_of(movesTo(id), [&](const Move& move) {
    const estimator::Shape& shape = *move.pods.shape;
    const bool fits = openCapacityOf(state, shape, 1) > 0 &&
                      room.capacityFor(shape, move.pods.count) == move.pods.count;
    room.charge(shape, move.pods.count);
    return fits;
  });
}

std::int64_t Departures::capacityOf(NodeId id, const estimator::Demand& pods) const {
  const estimator::NodeState& state = (*snapshot_)[id];
  if (state.imagined || !state.room.fits(*pods.shape) || hosts_.contains(id)) return 0;
  estimator::Room room = state.room;
  for (const Move& move : movesTo(id)) room.charge(*move.pods.shape, move.pods.count);
  const std::int64_t capacity = room.capacityFor(*pods.shape, pods.count);
  return capacity > 0 ? openCapacityOf(state, *pods.shape, capacity) : 0;
}

bool Departures::hasRoomBeside(NodeId id, const estimator::Demand& pods) {
  estimator::Sieve& sieve = sieveOf(*pods.shape);
  for (NodeId host = sieve.firstFrom(0); host < snapshot_->nodes().size();
       host = sieve.firstFrom(host + 1)) {
    if (capacityOf(host, pods) == 0) {
      sieve.ruleOut(host);
    } else if (host != id) {
      return true;
    }
  }
  return false;
}

}  // namespace gpuscale::utilization
