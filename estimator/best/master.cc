#include "estimator/best/master.h"

#include <algorithm>
#include <tuple>

#include <ClpSimplex.hpp>

namespace gpuscale::estimator::best {
namespace {

constexpr double kCostOfLeavingOut = 30;
constexpr double kCostOfLeavingOwedOut = 3e4;
constexpr int kNoRow = -1;

}  // namespace

bool Master::ByPattern::operator()(const Batch& a, const Batch& b) const {
  return std::tie(a.kind, a.pattern) < std::tie(b.kind, b.pattern);
}

Master::Master(const Draft& draft, std::span<const std::size_t> kinds)
    : draft_(&draft),
      solver_(std::make_unique<ClpSimplex>()),
      rowOfDemand_(draft.left().size(), kNoRow),
      rowOfKind_(draft.model().kinds.size(), kNoRow) {
  int rows = 0;
  for (std::size_t i = 0; i < rowOfDemand_.size(); ++i) {
    if (draft.left()[i] == 0) continue;
    demands_.push_back(i);
    rowOfDemand_[i] = rows++;
  }
  for (const std::size_t kind : kinds) rowOfKind_[kind] = rows++;
  firstLimitRow_ = rows;
  solver_->setLogLevel(0);
  solver_->scaling(0);
  solver_->setPerturbation(50);
  solver_->resize(rows + 1 + static_cast<int>(draft.limits().quotas.size()), 0);
  for (const std::size_t demand : demands_) {
    for (const double cost : {kCostOfLeavingOut, kCostOfLeavingOwedOut})
      queue(std::vector<Entry>{{rowOfDemand_[demand], 1}}, cost);
  }
  update();
  hasNewBounds_ = false;
}

Master::~Master() = default;

bool Master::add(std::size_t kind, const Pattern& pattern) {
  if (rowOfKind_[kind] == kNoRow) return false;
  const auto [batch, isNew] = known_.insert({kind, 0, pattern});
  if (!isNew) return false;
  std::vector<Entry> entries = limitsOn(kind);
  for (const Load& load : pattern)
    entries.push_back({rowOfDemand_[load.demand], static_cast<double>(load.count)});
  queue(entries, draft_->model().kinds[kind].cost);
  columns_.push_back(&*batch);
  return true;
}

void Master::update() {
  flush();
  const Counts& left = draft_->left();
  int column = 0;
  for (const std::size_t demand : demands_) {
    solver_->setRowBounds(rowOfDemand_[demand], static_cast<double>(left[demand]), COIN_DBL_MAX);
    solver_->setColumnUpper(column, static_cast<double>(left[demand] - draft_->owedOf(demand)));
    column += 2;
  }
  for (const Batch* batch : columns_) {
    const auto isTooMany = [&](const Load& load) { return load.count > left[load.demand]; };
    if (std::ranges::any_of(batch->pattern, isTooMany) || draft_->roomFor(batch->kind) == 0)
      solver_->setColumnUpper(column, 0);
    ++column;
  }
  const auto limit = [&](int row, double most) {
    solver_->setRowBounds(row, -COIN_DBL_MAX, most > 1e12 ? COIN_DBL_MAX : std::max(most, 0.0));
  };
  for (std::size_t kind = 0; kind < rowOfKind_.size(); ++kind) {
    if (rowOfKind_[kind] != kNoRow)
      limit(rowOfKind_[kind], static_cast<double>(draft_->roomFor(kind)));
  }
  int row = firstLimitRow_;
  limit(row++, static_cast<double>(draft_->limits().nodesInCluster));
  for (std::size_t i = 0; i < draft_->limits().quotas.size(); ++i)
    limit(row++, static_cast<double>(draft_->limits().quotas[i].left) / unitOfQuota(i));
  hasNewBounds_ = true;
}

bool Master::solve(Effort& effort) {
  flush();
  const std::int64_t rows = solver_->numberRows();
  const std::int64_t stepsOfPivot = (4 * rows) + (rows * rows / 64) + solver_->numberColumns();
  solver_->setMaximumIterations(
      static_cast<int>(std::min<std::int64_t>(effort.left() / stepsOfPivot, 1'000'000) + rows));
  if (std::exchange(hasNewBounds_, false)) {
    solver_->dual();
  } else {
    solver_->primal();
  }
  effort.spend((30 + solver_->numberIterations()) * stepsOfPivot);
  return solver_->isProvenOptimal();
}

double Master::cost() const {
  return solver_->objectiveValue();
}

std::vector<double> Master::values() const {
  std::vector<double> values(rowOfDemand_.size());
  for (const std::size_t demand : demands_)
    values[demand] = std::max(solver_->dualRowSolution()[rowOfDemand_[demand]], 0.0);
  return values;
}

double Master::hurdleOf(std::size_t kind) const {
  double hurdle = draft_->model().kinds[kind].cost;
  for (const Entry& entry : limitsOn(kind))
    hurdle -= entry.amount * std::min(solver_->dualRowSolution()[entry.row], 0.0);
  return hurdle;
}

std::vector<Master::Share> Master::shares() const {
  const std::size_t first = 2 * demands_.size();
  const std::span<const double> nodes(solver_->primalColumnSolution(), solver_->numberColumns());
  std::vector<Share> shares;
  for (std::size_t i = first; i < nodes.size(); ++i) {
    if (nodes[i] > 1e-6) shares.push_back({columns_[i - first], nodes[i]});
  }
  std::ranges::stable_sort(shares, std::greater(), &Share::nodes);
  return shares;
}

std::vector<Master::Entry> Master::limitsOn(std::size_t kind) const {
  std::vector<Entry> entries = {{rowOfKind_[kind], 1}};
  const std::optional<std::size_t> offer = draft_->model().kinds[kind].offer;
  if (!offer) return entries;
  entries.push_back({firstLimitRow_, 1});
  for (std::size_t i = 0; i < draft_->limits().quotas.size(); ++i) {
    const auto use = static_cast<double>(draft_->model().problem->offers[*offer].quotaUse.at(i));
    if (use > 0)
      entries.push_back({firstLimitRow_ + 1 + static_cast<int>(i), use / unitOfQuota(i)});
  }
  return entries;
}

double Master::unitOfQuota(std::size_t quota) const {
  std::int64_t most = 1;
  for (const Offer& offer : draft_->model().problem->offers)
    most = std::max(most, offer.quotaUse.at(quota));
  return static_cast<double>(most);
}

void Master::queue(std::span<const Entry> entries, double cost) {
  for (const Entry& entry : entries) {
    rows_.push_back(entry.row);
    amounts_.push_back(entry.amount);
  }
  starts_.push_back(static_cast<int>(rows_.size()));
  costs_.push_back(cost);
}

void Master::flush() {
  if (costs_.empty()) return;
  solver_->addColumns(static_cast<int>(costs_.size()), nullptr, nullptr, costs_.data(),
                      starts_.data(), rows_.data(), amounts_.data());
  starts_.resize(1);
  rows_.clear();
  amounts_.clear();
  costs_.clear();
}

}  // namespace gpuscale::estimator::best
