#pragma once

#include <span>
#include <vector>

#include "estimator/best/model.h"

namespace gpuscale::estimator::best {

/// Proves what any answer to a model must cost.
///
/// Give each pod any value, and let Z be the most that one node of a kind can hold of it. The pods'
/// total must then be met by nodes that each bring at most their Z, so it costs at least what it
/// would to buy that total from the kinds with the lowest cost for their Z, fractions allowed.
class Prover {
 public:
  /// It tries values of its own, and these `hints` too. `steps` is for each Z.
  Prover(const Model& model, std::span<const std::vector<double>> hints, std::int64_t steps);

  /// `costs` has one for each offer. Nodes that are there cost nothing.
  [[nodiscard]] double leastCost(std::span<const double> costs) const;

 private:
  struct Valuation {
    double total = 0;              // Less what the nodes that are there can hold.
    std::vector<double> ceilings;  // For each kind.
  };

  void consider(std::span<const double> values, std::int64_t steps);

  const Model* model_;
  std::vector<Valuation> valuations_;
};

}  // namespace gpuscale::estimator::best
