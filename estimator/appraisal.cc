#include "estimator/appraisal.h"

#include <algorithm>
#include <cmath>

#include "estimator/best/bound.h"
#include "estimator/cards/card_room.h"
#include "estimator/devices/device_room.h"
#include "gpu/accelerators.h"

namespace gpuscale::estimator {
namespace {

constexpr std::int64_t kStepsOfOneCeiling = 4000;

double cardsInGrant(const Grant& grant, const DeviceRoom& room,
                    std::span<const std::string> accelerators) {
  const std::string& driver = room.inventory().driverOf(grant.device);
  if (grant.alternative->adminAccess || !gpu::isAccelerator(driver, accelerators)) return 0;
  const kube::Device& device = *room.inventory().devices[grant.device].source;
  double share = device.isShareable && !device.capacity.empty() ? 0 : 1;
  for (const auto& [name, capacity] : device.capacity) {
    if (!device.isShareable || capacity.value.isZero()) continue;
    const kube::Quantity taken =
        capacity.consumedBy(grant.alternative->capacity, name).value_or(capacity.value);
    share = std::max(share, taken.approximate() / capacity.value.approximate());
  }
  return share * gpu::cardShareOf(driver, device);
}

/// What the pods of `spot` hold on one node like `fresh`.
double cardsHeld(const Placement& spot, const Shape& shape, const NodeState& fresh,
                 std::span<const std::string> accelerators) {
  const Room& room = fresh.room;
  double cards = 0;
  gpu::CardIndices shared;
  for (const Grant& grant : spot.grants) {
    if (!grant.isSharedCard()) cards += cardsInGrant(grant, *room.devices(), accelerators);
    if (grant.isSharedCard() && grant.pod == 0) shared.push_back(grant.device);
  }
  double each = 0;
  if (!shared.empty()) {
    CardRoom alone = room.cards()->emptied();
    alone.takeExactly(*shape.cards, shared);
    for (std::uint32_t card = 0; card < alone.use().size(); ++card) each += alone.shareOf(card);
  }
  for (const ExtendedResource& resource : shape.extended) {
    if (!shared.empty() || room.isServedByDevices(shape, resource.id)) continue;
    const auto request = std::ranges::find(shape.requests, resource.id, &Request::resource);
    each += static_cast<double>(request->amount) *
            gpu::cardShareOf(resource.name, fresh.node->meta.labels, accelerators);
  }
  return cards + (each * static_cast<double>(spot.count));
}

}  // namespace

LowerBound lowerBoundOf(const Snapshot& cluster, const Errand& errand, const Plan& plan) {
  std::vector<Demand> demands = errand.demands;
  best::Counts placed;
  for (std::size_t i = 0; i < demands.size(); ++i)
    placed.push_back(demands[i].count = plan.fates[i].placed);
  const best::Problem problem(cluster, demands, errand.offers, errand.limits);
  const best::Model model(problem, best::Layout(problem), placed, best::Model::Purpose::kProof);
  const best::Prover prover(model, {&plan.values, plan.values.empty() ? 0U : 1U},
                            kStepsOfOneCeiling);
  std::vector<double> costs(errand.offers.size(), 1);
  LowerBound bound{static_cast<std::int64_t>(std::ceil(prover.leastCost(costs) - 1e-7))};
  if (!problem.tariff.unpriced().empty()) return bound;

  std::optional<double> cheapest;
  for (const best::NodeKind& kind : model.kinds) {
    if (!kind.offer) continue;
    const double price = costs[*kind.offer] = errand.offers[*kind.offer].pricePerHour.value_or(0);
    cheapest = std::min(cheapest.value_or(price), price);
  }
  // The proof keeps a margin for rounding, which would show as 131.07999 for 131.08.
  const double proven = std::floor((prover.leastCost(costs) * (1 + 1e-8) * 1e4)) / 1e4;
  const double price = std::max(proven, cheapest.value_or(0) * static_cast<double>(bound.nodes));
  bound.pricePerHour = std::min(price, plan.bill.pricePerHour.value_or(price));
  return bound;
}

Stranded strandedBy(const Snapshot& cluster, const Errand& errand, const Plan& plan,
                    std::span<const std::string> accelerators) {
  Stranded stranded;
  std::map<ResourceId, Int128> unused;
  for (std::size_t i = 0; i < errand.offers.size(); ++i) {
    const NodeState& fresh = errand.offers[i].fresh;
    const std::int64_t nodes = plan.bill.newNodes[i];
    stranded.gpus += static_cast<double>(errand.offers[i].cards) * static_cast<double>(nodes);
    for (ResourceId id = 0; id < fresh.allocatable.size() && nodes > 0; ++id) {
      if (fresh.allocatable[id] > 0)
        unused[id] += Int128{std::max<std::int64_t>(fresh.room.free(id), 0)} * nodes;
    }
  }
  for (const Placement& spot : plan.placements) {
    if (!spot.offer) continue;
    const NodeState& fresh = errand.offers[*spot.offer].fresh;
    const Shape& shape = *errand.demands[spot.demand].shape;
    stranded.gpus -= cardsHeld(spot, shape, fresh, accelerators) * static_cast<double>(spot.nodes);
    for (const Request& request : shape.requests) {
      if (fresh.allocatable[request.resource] > 0)
        unused[request.resource] -= Int128{request.amount} * spot.count * spot.nodes;
    }
  }
  stranded.gpus = std::max(std::round(stranded.gpus * 1000) / 1000, 0.0) + 0.0;
  for (const auto& [id, amount] : unused) {
    const std::string& name = cluster.resources().nameOf(id);
    if (id == kCpuId || id == kMemoryId || name.find('/') != std::string::npos)
      stranded.resources[name] = static_cast<double>(amount) / (id == kCpuId ? 1000 : 1);
  }
  return stranded;
}

}  // namespace gpuscale::estimator
