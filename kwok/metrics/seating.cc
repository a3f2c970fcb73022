#include "kwok/metrics/seating.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace gpuscale::kwok {
namespace {

struct Demand {
  Holder holder;
  std::string resource;
  std::int64_t count = 0;
};

/// An init container that has ended hands its devices on, so it is left with only those that no
/// later container wants.
void addDemands(const kube::PodPtr& pod, const std::string& resource,
                std::vector<Demand>& demands) {
  std::int64_t left = kube::quantityOf(pod->spec->totalRequests(), resource).value();
  const auto add = [&](const kube::Container& container) {
    const kube::Quantity asked = std::max(kube::quantityOf(container.resources.requests, resource),
                                          kube::quantityOf(container.resources.limits, resource));
    const std::int64_t count = std::min(asked.value(), left);
    if (count <= 0) return;
    demands.push_back({{pod, container.name}, resource, count});
    left -= count;
  };
  std::ranges::for_each(pod->spec->containers, add);
  for (const bool sidecars : {true, false}) {
    for (const kube::Container& container : pod->spec->initContainers) {
      if (container.isSidecar == sidecars) add(container);
    }
  }
}

bool hasRoom(const Unit* unit) {
  return std::ssize(unit->holders) < unit->replicas;
}

}  // namespace

void Seating::seat(std::span<const kube::PodPtr> pods, std::vector<Unit>& units) {
  std::map<std::string, std::vector<Unit*>> byResource;
  for (Unit& unit : units) byResource[unit.resource].push_back(&unit);
  std::vector<Demand> demands;
  for (const kube::PodPtr& pod : pods) {
    for (const auto& [resource, row] : byResource) addDemands(pod, resource, demands);
  }

  auto before = std::exchange(seats_, {});
  const auto ticketOf = [](const Demand& demand) {
    return Ticket{demand.holder.pod->meta.uid, demand.holder.container, demand.resource};
  };
  const auto take = [&](Demand& demand, std::size_t seat) {
    const std::vector<Unit*>& row = byResource[demand.resource];
    if (demand.count == 0 || seat >= row.size() || !hasRoom(row[seat])) return false;
    row[seat]->holders.push_back(demand.holder);
    seats_[ticketOf(demand)].push_back(seat);
    --demand.count;
    return true;
  };
  for (Demand& demand : demands) {
    for (const std::size_t seat : before[ticketOf(demand)]) take(demand, seat);
  }
  // Like NVIDIA's plugin, this spreads time slices over the cards.
  const auto load = [](const Unit* unit) { return unit->holders.size(); };
  for (Demand& demand : demands) {
    const std::vector<Unit*>& row = byResource[demand.resource];
    while (take(demand, std::ranges::min_element(row, {}, load) - row.begin())) {
    }
  }
}

}  // namespace gpuscale::kwok
