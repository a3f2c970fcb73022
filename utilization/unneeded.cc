#include "utilization/unneeded.h"

namespace gpuscale::utilization {

using estimator::NodeId;

void UnneededNodes::put(NodeId id, Entry entry) {
  const auto [known, isNew] = entries_.try_emplace(id);
  if (isNew) {
    flipped_.push_back(id);
  } else {
    unlist(id, known->second);
  }
  ripening_.emplace(entry.ripeAt, id);
  known->second = std::move(entry);
}

void UnneededNodes::erase(NodeId id) {
  const auto known = entries_.extract(id);
  if (!known) return;
  unlist(id, known.mapped());
  flipped_.push_back(id);
}

const UnneededNodes::Entry* UnneededNodes::find(NodeId id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

void UnneededNodes::ripen(Time now) {
  while (!ripening_.empty() && ripening_.begin()->first <= now) {
    const NodeId id = ripening_.extract(ripening_.begin()).value().second;
    const Entry& entry = entries_.at(id);
    if (entry.awaited.empty()) ripe_.insert({entry.needsDrain, entry.isRisky, id});
  }
}

std::optional<Time> UnneededNodes::nextRipening() const {
  return ripening_.empty() ? std::nullopt : std::optional(ripening_.begin()->first);
}

void UnneededNodes::unlist(NodeId id, const Entry& entry) {
  ripening_.erase({entry.ripeAt, id});
  ripe_.erase({entry.needsDrain, entry.isRisky, id});
}

}  // namespace gpuscale::utilization
