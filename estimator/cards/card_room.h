#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/volcano.h"

namespace gpuscale::estimator {

/// Which of the cards that have room a container gets. Ties go to the lower index.
enum class CardOrder : std::uint8_t {
  kFullestFirst,  ///< Volcano's `binpack`, by used memory. Plans assume it.
  kFewestUsersFirst,
  kLowestIndexFirst,
  kHighestIndexFirst,
};

/// The cards of a node that Volcano shares out, and what is taken of each.
class CardRoom {
 public:
  struct Use {
    std::int64_t slots = 0;
    std::int64_t memory = 0;
    std::int64_t cores = 0;

    bool operator==(const Use&) const = default;
  };

  /// Null for a node that has no such cards.
  static std::shared_ptr<const CardRoom> of(const kube::Node& node);

  explicit CardRoom(std::shared_ptr<const gpu::SharedCards> hardware)
      : hardware_(std::move(hardware)), use_(hardware_->cards.size()) {}

  [[nodiscard]] const gpu::SharedCards& hardware() const { return *hardware_; }
  [[nodiscard]] const std::vector<Use>& use() const { return use_; }
  [[nodiscard]] CardRoom emptied() const { return CardRoom(hardware_); }

  /// False for an ask that is for the other device plugin, and that only the node's sums bound.
  [[nodiscard]] bool serves(const gpu::CardAsk& ask) const {
    return ask.isVgpu == hardware_->isVgpu;
  }

  [[nodiscard]] bool hasRoom(std::uint32_t card, const gpu::CardAsk& ask,
                             const gpu::CardShare& share) const;

  /// Takes cards for one pod: container by container, with no backtracking, as Volcano does. If it
  /// finds none, nothing is taken.
  std::optional<gpu::CardIndices> take(const gpu::CardAsk& ask,
                                       CardOrder order = CardOrder::kFullestFirst);

  /// Takes these cards, whether or not they have room.
  void takeExactly(const gpu::CardAsk& ask, const gpu::CardIndices& cards) {
    account(ask, cards, 1);
  }

  /// How many such pods fit one after another, up to `most`.
  [[nodiscard]] std::int64_t capacityFor(const gpu::CardAsk& ask, std::int64_t most) const;

  /// The share of a card that is taken, from 0 to 1: the fuller of its memory and its cores.
  [[nodiscard]] double shareOf(std::uint32_t card) const;

  /// For an ask that does not fit.
  [[nodiscard]] std::string whyNot(const gpu::CardAsk& ask) const;

 private:
  void add(std::uint32_t card, const gpu::CardShare& share, std::int64_t sign);
  void account(const gpu::CardAsk& ask, const gpu::CardIndices& cards, std::int64_t sign);

  std::shared_ptr<const gpu::SharedCards> hardware_;
  std::vector<Use> use_;
};

}  // namespace gpuscale::estimator
