#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace gpuscale::estimator {

/// A node's place in a Snapshot. It may be reused once the node and its pods are gone.
using NodeId = std::size_t;

/// Collects nodes, each once, with no allocation for each.
class NodeSet {
 public:
  void insert(NodeId id) {
    if (id >= isIn_.size()) isIn_.resize(id + 1);
    if (isIn_[id]) return;
    isIn_[id] = true;
    ids_.push_back(id);
  }

  /// In order. It is empty afterwards.
  std::vector<NodeId> take() {
    for (const NodeId id : ids_) isIn_[id] = false;
    std::ranges::sort(ids_);
    return std::exchange(ids_, {});
  }

 private:
  std::vector<NodeId> ids_;
  std::vector<bool> isIn_;
};

/// The nodes that have changed lately, by an event or in a what-if. Whoever remembers something
/// about nodes reads here what to forget.
class Journal {
 public:
  using Position = std::uint64_t;

  struct Entry {
    std::uint32_t node = 0;
    bool isRoomOnly = true;  ///< Its Node object is the same as before.
  };

  void note(NodeId id, bool isRoomOnly = true) {
    if (hasUnread_ && entries_.back().node == id && isRoomOnly) return;
    hasUnread_ = true;
    places_ = std::max(places_, id + 1);
    // A reader that is further behind than there are nodes does better to start anew.
    if (entries_.size() > 4 * (places_ + 256)) {
      const std::size_t half = entries_.size() / 2;
      entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(half));
      start_ += half;
    }
    entries_.push_back({static_cast<std::uint32_t>(id), isRoomOnly});
  }

  /// The entries from `position` on, which it moves to the end. Empty if some of them are no longer
  /// kept, as for a position of 0: anything may then have changed.
  std::optional<std::span<const Entry>> read(Position& position) const {
    hasUnread_ = false;
    const Position from = std::exchange(position, start_ + entries_.size());
    if (from < start_) return std::nullopt;
    return std::span(entries_).subspan(from - start_);
  }

 private:
  std::vector<Entry> entries_;
  mutable bool hasUnread_ = false;  // No reader has seen the last entry.
  Position start_ = 1;
  std::size_t places_ = 0;
};

/// The nodes that are known to have no room for one shape, so that a search need not ask them.
class Sieve {
 public:
  /// Forgets the nodes that have changed.
  void catchUp(const Journal& journal) {
    const auto entries = journal.read(position_);
    if (!entries) return ruledOut_.clear();
    for (const Journal::Entry& entry : *entries) {
      if (entry.node / kWord < ruledOut_.size())
        ruledOut_[entry.node / kWord] &= ~bitOf(entry.node);
    }
  }

  void ruleOut(NodeId id) {
    if (id / kWord >= ruledOut_.size()) ruledOut_.resize((id / kWord) + 1);
    ruledOut_[id / kWord] |= bitOf(id);
  }

  /// The first node from `id` on that is not ruled out. It may lie beyond the last one.
  [[nodiscard]] NodeId firstFrom(NodeId id) const {
    for (; id / kWord < ruledOut_.size(); id += kWord - (id % kWord)) {
      const std::uint64_t open = ~ruledOut_[id / kWord] >> (id % kWord);
      if (open != 0) return id + std::countr_zero(open);
    }
    return id;
  }

 private:
  static constexpr std::size_t kWord = 64;

  static std::uint64_t bitOf(NodeId id) { return std::uint64_t{1} << (id % kWord); }

  std::vector<std::uint64_t> ruledOut_;
  Journal::Position position_ = 0;
};

/// A Sieve for each of the shapes that were lately asked for.
class Sieves {
 public:
  /// Up to date. It holds until the next call.
  Sieve& of(std::uint64_t shapeId, const Journal& journal) {
    if (byShape_.size() > kMostShapes) byShape_.clear();
    Sieve& sieve = byShape_[shapeId];
    sieve.catchUp(journal);
    return sieve;
  }

 private:
  static constexpr std::size_t kMostShapes = 4096;

  std::unordered_map<std::uint64_t, Sieve> byShape_;
};

}  // namespace gpuscale::estimator
