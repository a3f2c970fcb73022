#pragma once

#include <cstdint>
#include <vector>

#include "estimator/best/model.h"

namespace gpuscale::estimator::best {

/// Nodes of one kind that are each given one pattern.
struct Batch {
  std::size_t kind = 0;
  std::int64_t nodes = 0;
  Pattern pattern;
};

/// An answer to a Model, whole or in part. It stays within the kinds' numbers and the limits.
class Draft {
 public:
  /// Of each demand, `owed` pods count before any others do.
  Draft(const Model& model, const Counts& owed);

  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const std::vector<Batch>& batches() const { return batches_; }
  /// The pods of each demand that have no place yet.
  [[nodiscard]] const Counts& left() const { return left_; }
  /// How many of those are owed one.
  [[nodiscard]] std::int64_t owedOf(std::size_t demand) const;
  [[nodiscard]] const Limits& limits() const { return limits_; }

  [[nodiscard]] std::int64_t roomFor(std::size_t kind) const;
  [[nodiscard]] std::int64_t used(std::size_t kind) const { return used_[kind]; }
  [[nodiscard]] double cost() const;
  [[nodiscard]] bool isWhole() const;
  /// More pods that are owed a place, then more pods, then cheaper.
  [[nodiscard]] bool isBetterThan(const Draft& other) const;

  /// Adds as many of its nodes as there are pods and room for, and returns how many.
  std::int64_t add(Batch batch);
  /// Takes nodes off a batch. One that has none keeps its place until tidy().
  void remove(std::size_t batch, std::int64_t nodes);
  /// Joins equal batches, and drops empty ones.
  void tidy();

  /// `layout` is the one that the model was made on.
  void writeTo(Layout& layout) const;

 private:
  void account(const Batch& batch, std::int64_t nodes);

  const Model* model_;
  const Counts* owed_;
  std::vector<Batch> batches_;
  Counts left_;
  Counts used_;
  Limits limits_;
};

}  // namespace gpuscale::estimator::best
