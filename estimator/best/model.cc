#include "estimator/best/model.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

#include "base/integers.h"
#include "estimator/best/measures.h"
#include "estimator/filters.h"
#include "estimator/topology/gate.h"

namespace gpuscale::estimator::best {
namespace {

/// True if whatever stays within `other` stays within `measure`.
bool isImpliedBy(const Measure& measure, const Measure& other) {
  for (std::size_t i = 0; i < measure.weights.size(); ++i) {
    if (Int128{measure.weights[i]} * other.capacity > Int128{other.weights[i]} * measure.capacity)
      return false;
  }
  return true;
}

/// Keeps the measures that can run out first, which makes every search on the kind faster.
void adoptMeasures(NodeKind& kind, std::vector<Measure> measures, const Counts& wanted) {
  for (const Measure& measure : measures) {
    for (std::size_t i = 0; i < kind.guests.size(); ++i) {
      std::int64_t& most = kind.guests[i].most;
      if (measure.weights[i] > 0) most = std::min(most, measure.capacity / measure.weights[i]);
    }
  }
  std::erase_if(measures, [](const Measure& measure) {
    return measure.capacity <= 0 || std::ranges::max(measure.weights) == 0;
  });
  for (std::size_t i = measures.size(); i-- > 0;) {
    const auto implies = [&](const Measure& other) {
      return &other != &measures[i] && isImpliedBy(measures[i], other);
    };
    if (std::ranges::any_of(measures, implies))
      measures.erase(measures.begin() + static_cast<std::ptrdiff_t>(i));
  }
  kind.pressure.resize(measures.size());
  for (const Measure& measure : measures) kind.capacity.push_back(measure.capacity);
  for (std::size_t i = 0; i < kind.guests.size(); ++i) {
    for (std::size_t m = 0; m < measures.size(); ++m) {
      kind.weights.push_back(measures[m].weights[i]);
      kind.pressure[m] += static_cast<double>(measures[m].weights[i]) /
                          static_cast<double>(measures[m].capacity) *
                          static_cast<double>(wanted[kind.guests[i].demand]);
    }
  }
}

/// Works out what lots can take.
class Surveyor {
 public:
  Surveyor(const Problem& problem, const Counts& wanted, Model::Purpose purpose)
      : problem_(&problem), wanted_(&wanted), purpose_(purpose), site_(*problem.cluster) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] > 0) demands_.push_back(i);
      const Shape& shape = *problem.demands[i].shape;
      if (wanted[i] == 0 || std::ranges::none_of(shape.ties.rules, isLocal)) continue;
      Shape& local = localShapes_[i] = shape;
      std::erase_if(local.ties.rules, std::not_fn(isLocal));
      gates_.try_emplace(i, site_, local);
    }
  }

  /// Without its measures.
  [[nodiscard]] NodeKind kindOf(const Lot& lot) const {
    NodeKind kind{.nodes = lot.nodes, .room = lot.room};
    for (const std::size_t i : demands_) {
      const Demand& pods = problem_->demands[i];
      const bool isFlatHere = isFlat(lot.room, *pods.shape);
      const bool isOpenEnded = !isFlatHere && purpose_ == Model::Purpose::kProof;
      std::int64_t most = lot.room.capacityFor(*pods.shape, isOpenEnded ? 1 : (*wanted_)[i]);
      if (most == 0 || !admits(*lot.like->node, *pods.shape)) continue;
      most = std::min(isOpenEnded ? (*wanted_)[i] : most, allowanceOf(i, lot));
      if (most > 0) kind.guests.push_back({i, most, isFlatHere});
    }
    return kind;
  }

  [[nodiscard]] std::vector<Measure> measuresOf(const NodeKind& kind) const {
    std::vector<const Shape*> shapes;
    shapes.reserve(kind.guests.size());
    for (const NodeKind::Guest& guest : kind.guests)
      shapes.push_back(problem_->demands[guest.demand].shape.get());
    return measure(kind.room, shapes, problem_->cluster->resources());
  }

 private:
  [[nodiscard]] std::int64_t allowanceOf(std::size_t demand, const Lot& lot) const {
    const auto gate = gates_.find(demand);
    if (gate == gates_.end()) return kNoLimit;
    for (const Rule& rule : localShapes_.at(demand).ties.rules) {
      for (const Load& load : lot.loads) {
        if (std::ranges::count(problem_->demands[load.demand].shape->ties.sets, rule.set) > 0)
          return 0;
      }
    }
    return lot.offer ? gate->second.allowanceOnNew(*lot.like) : gate->second.allowance(lot.node);
  }

  const Problem* problem_;
  const Counts* wanted_;
  Model::Purpose purpose_;
  Site site_;
  std::vector<std::size_t> demands_;
  std::map<std::size_t, Shape> localShapes_;
  std::map<std::size_t, Gate> gates_;
};

/// Lots with the same are one kind.
using Likeness = std::tuple<Counts, const DeviceRoom*, const CardRoom*>;

Likeness likenessOf(const NodeKind& kind, const Problem& problem) {
  Counts numbers;
  for (const NodeKind::Guest& guest : kind.guests) {
    numbers.push_back(static_cast<std::int64_t>(guest.demand));
    numbers.push_back(guest.most);
    for (const Request& request : problem.demands[guest.demand].shape->requests)
      numbers.push_back(kind.room.free(request.resource));
  }
  return {std::move(numbers), kind.room.devices().get(), kind.room.cards().get()};
}

/// The share of a node that a pod takes, with the measures that are most in demand counting most.
double shareOfNode(const NodeKind& kind, const NodeKind::Guest& guest) {
  const double highest = kind.pressure.empty() ? 0 : std::ranges::max(kind.pressure);
  double share = 0;
  double total = 0;
  double largest = 0;
  for (std::size_t m = 0; m < kind.capacity.size(); ++m) {
    const double stake = (kind.pressure[m] / highest) * (kind.pressure[m] / highest);
    const double own =
        static_cast<double>(kind.weightsOf(guest)[m]) / static_cast<double>(kind.capacity[m]);
    share += stake * own;
    total += stake;
    largest = std::max(largest, own);
  }
  // Large pods are the hard ones, and so are worth a little more than their size.
  return total > 0 ? (share / total * (1 + (0.02 * largest))) : 1;
}

}  // namespace

const NodeKind::Guest* NodeKind::find(std::size_t demand) const {
  const auto found = std::ranges::lower_bound(guests, demand, {}, &Guest::demand);
  return found != guests.end() && found->demand == demand ? &*found : nullptr;
}

Model::Model(const Problem& ofProblem, const Layout& layout, Counts pods, Purpose purpose)
    : problem(&ofProblem), limits(layout.limits), wanted(pods.size()) {
  const Surveyor surveyor(*problem, pods, purpose);
  std::map<Likeness, std::size_t> places;
  for (std::size_t i = 0; i < layout.lots.size(); ++i) {
    NodeKind kind = surveyor.kindOf(layout.lots[i]);
    if (kind.guests.empty()) continue;
    const auto [place, isNew] = places.try_emplace(likenessOf(kind, *problem), kinds.size());
    if (isNew) {
      kinds.push_back(std::move(kind));
    } else {
      kinds[place->second].nodes += kind.nodes;
    }
    kinds[place->second].lots.push_back(i);
  }
  for (std::size_t i = 0; i < problem->offers.size(); ++i) {
    const NodeState& fresh = problem->offers[i].fresh;
    const std::int64_t room = layout.roomFor(*problem, i);
    if (room <= 0) continue;
    NodeKind kind = surveyor.kindOf({&fresh, i, 0, room, fresh.room});
    kind.offer = i;
    kind.cost = problem->tariff.costOf(i);
    if (!kind.guests.empty()) kinds.push_back(std::move(kind));
  }
  for (NodeKind& kind : kinds) {
    adoptMeasures(kind, surveyor.measuresOf(kind), pods);
    for (const NodeKind::Guest& guest : kind.guests) wanted[guest.demand] = pods[guest.demand];
  }
}

std::vector<double> Model::guessValues() const {
  // A node that is there is priced above any that can be bought. So its price counts only for pods
  // that have nowhere else to go, and they get it first.
  constexpr double kCostOfNoChoice = 100;
  std::vector<double> values(wanted.size(), std::numeric_limits<double>::infinity());
  for (const NodeKind& kind : kinds) {
    for (const NodeKind::Guest& guest : kind.guests) {
      const double value = (kind.offer ? kind.cost : kCostOfNoChoice) * shareOfNode(kind, guest);
      values[guest.demand] = std::min(values[guest.demand], std::max(value, 1e-12));
    }
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i] == 0) values[i] = 0;
  }
  return values;
}

}  // namespace gpuscale::estimator::best
