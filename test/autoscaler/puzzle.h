#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "autoscaler/offline/estimate.h"

/// Random packing problems in plain numbers, and a slow judge of their answers that shares no code
/// with the estimator.
namespace gpuscale::test {

struct Puzzle {
  /// cpu, GiB and GPUs.
  using Size = std::array<std::int64_t, 3>;
  enum class Tie : std::uint8_t {
    kNone,
    kAvoidOnNode,
    kAvoidInZone,
    kJoinOnNode,
    kJoinInZone,
    kSpread
  };

  /// A group, or with a `maxSize` of 0 a node that exists.
  struct Site {
    std::string name;
    Size size{};
    int zone = 0;
    bool isTainted = false;
    std::int64_t cards = 0;  ///< Volcano's, each with kCardMemory.
    std::int64_t maxSize = 0;
    std::int64_t price = 0;
    bool isZeroOrMax = false;
  };

  struct App {
    Size size{};
    std::int64_t count = 1;
    std::int64_t cardMemory = 0;
    int priority = 0;
    bool tolerates = false;
    std::optional<int> volumeZone;
    std::optional<int> hostPort;
    Tie tie = Tie::kNone;
    std::size_t partner = 0;  ///< The app that the tie refers to.
    std::int64_t minMember = 1;
  };

  static constexpr std::int64_t kCardMemory = 10;
  static constexpr std::int64_t kPodsOnANode = 9;
  static constexpr int kZones = 2;

  /// A few pods that care for nothing but room, on two or three groups with prices.
  static Puzzle tiny(std::uint64_t seed);
  /// Dozens of pods, with every kind of constraint.
  static Puzzle tangled(std::uint64_t seed);

  [[nodiscard]] std::string groups() const;
  /// `isReversed` gives the same objects in another order.
  [[nodiscard]] std::string manifests(bool isReversed = false) const;
  [[nodiscard]] std::vector<std::string> flags() const;

  /// The first thing that is wrong with an answer, or "".
  [[nodiscard]] std::string faultIn(const autoscaler::Estimate& answer) const;
  /// How many pods of each app it places.
  [[nodiscard]] std::vector<std::int64_t> placedBy(const autoscaler::Estimate& answer) const;

  struct Optimum {
    std::int64_t nodes = 0;
    std::int64_t price = 0;
  };
  /// For a tiny one: the fewest nodes and the lowest price for so many pods of each app, by trying
  /// every way. Empty if there is none.
  [[nodiscard]] std::optional<Optimum> optimumFor(const std::vector<std::int64_t>& pods) const;

  std::vector<Site> sites;
  std::vector<App> apps;
  bool hasPrices = true;
  std::optional<std::int64_t> maxNewNodes;
};

}  // namespace gpuscale::test
