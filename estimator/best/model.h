#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimator/best/problem.h"

namespace gpuscale::estimator::best {

/// Nodes that are the same to the pods in question: a group's new ones, or some that are there.
struct NodeKind {
  /// A demand whose pods can go on it.
  struct Guest {
    std::size_t demand = 0;
    std::int64_t most = 0;  ///< On one node.
    bool isFlat = true;     ///< It needs no devices or cards here.
  };

  [[nodiscard]] std::span<const std::int64_t> weightsOf(const Guest& guest) const {
    const auto place = static_cast<std::size_t>(&guest - guests.data());
    return std::span(weights).subspan(place * capacity.size(), capacity.size());
  }
  /// Null if they can't go on it.
  [[nodiscard]] const Guest* find(std::size_t demand) const;

  std::optional<std::size_t> offer;
  std::vector<std::size_t> lots;  ///< Of the layout, if it is not an offer's.
  std::int64_t nodes = 0;         ///< How many there are, or may be.
  double cost = 0;                ///< Of one. What is there costs nothing.
  Room room;

  std::vector<Guest> guests;           ///< In the order of their demands.
  std::vector<std::int64_t> capacity;  ///< For each measure that can run out.
  std::vector<std::int64_t> weights;   ///< For each guest, for each of those.
  std::vector<double> pressure;        ///< For each of those, how many nodes all guests would fill.
};

/// A cutting stock problem: so many pods of each demand, and the kinds of node to put them on.
struct Model {
  enum class Purpose : std::uint8_t {
    kSearch,
    kProof,  ///< Nothing is ruled out that the order of allocation alone rules out.
  };

  /// For `pods` more on top of `layout`. Rules that look beyond a node are not heeded.
  Model(const Problem& ofProblem, const Layout& layout, Counts pods, Purpose purpose);

  /// What a pod of each demand is worth, as a first guess: its share of the cheapest node for it.
  [[nodiscard]] std::vector<double> guessValues() const;

  const Problem* problem;
  Limits limits;
  Counts wanted;  ///< Zero for a demand that no kind takes.
  std::vector<NodeKind> kinds;
};

}  // namespace gpuscale::estimator::best
