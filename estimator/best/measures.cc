#include "estimator/best/measures.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/integers.h"
#include "estimator/cards/card_room.h"
#include "estimator/devices/device_room.h"

namespace gpuscale::estimator::best {
namespace {

using Shapes = std::span<const Shape* const>;

/// By name, so that the order of the input has no say.
void measureResources(const Room& room, Shapes shapes, const ResourceTable& resources,
                      std::vector<Measure>& measures) {
  std::map<ResourceId, Measure> byId;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    for (const Request& request : shapes[i]->requests) {
      if (room.isServedByDevices(*shapes[i], request.resource)) continue;
      Measure& measure = byId[request.resource];
      measure.capacity = room.free(request.resource);
      measure.weights.resize(shapes.size());
      measure.weights[i] = request.amount;
    }
  }
  std::map<std::string_view, Measure*> byName;
  for (auto& [id, measure] : byId) byName[resources.nameOf(id)] = &measure;
  for (const auto& [name, measure] : byName) measures.push_back(std::move(*measure));
}

/// `weigh` gives what a use of one card comes to. That of all users of a card must not exceed
/// what it gives for the whole card.
using WeighCard = std::function<std::int64_t(const CardRoom::Use&, const gpu::SharedCard&)>;

Measure measureCardsBy(const CardRoom& room, Shapes shapes, const WeighCard& weigh) {
  const std::vector<gpu::SharedCard>& cards = room.hardware().cards;
  Measure measure;
  for (std::size_t i = 0; i < cards.size(); ++i) {
    const CardRoom::Use whole{cards[i].slots, cards[i].memory, gpu::kCoresPerCard};
    if (room.use()[i].slots >= whole.slots) continue;
    measure.capacity +=
        std::max<std::int64_t>(weigh(whole, cards[i]) - weigh(room.use()[i], cards[i]), 0);
  }
  for (const Shape* shape : shapes) {
    std::int64_t& weight = measure.weights.emplace_back();
    if (!shape->cards || !room.serves(*shape->cards)) continue;
    for (const gpu::CardShare& share : shape->cards->shares) {
      std::int64_t least = kNoLimit;
      for (const gpu::SharedCard& card : cards)
        least = std::min(least, weigh({1, share.memoryOn(card), share.cores}, card));
      weight += least * share.cards;
    }
  }
  return measure;
}

/// What lies above k/parts of a card counts k, of parts - 1 in all. So two pods that each take
/// more than half are seen not to share one. (Fekete and Schepers's dual feasible functions.)
std::int64_t wholeParts(std::int64_t amount, std::int64_t whole, std::int64_t parts) {
  if (amount <= 0 || whole <= 0) return 0;
  return static_cast<std::int64_t>(divideUp(Int128{amount} * parts, Int128{whole})) - 1;
}

void measureCards(const CardRoom& room, Shapes shapes, std::vector<Measure>& measures) {
  using Use = CardRoom::Use;
  const auto add = [&](const WeighCard& weigh) {
    measures.push_back(measureCardsBy(room, shapes, weigh));
  };
  for (const auto part : {&Use::slots, &Use::memory, &Use::cores})
    add([&](const Use& use, const gpu::SharedCard&) { return use.*part; });
  for (const std::int64_t parts : {2, 3, 4}) {
    add([&](const Use& use, const gpu::SharedCard& card) {
      return wholeParts(use.memory, card.memory, parts);
    });
    add([&](const Use& use, const gpu::SharedCard&) {
      return wholeParts(use.cores, gpu::kCoresPerCard, parts);
    });
  }
}

/// For each shape, its requests, each with its alternatives.
using DeviceRequests = std::vector<std::vector<const std::vector<MatchedAlternative>*>>;

/// Shared claims are left out: many pods may live off one.
DeviceRequests deviceRequestsOf(const DeviceRoom& room, Shapes shapes) {
  DeviceRequests all;
  for (const Shape* shape : shapes) {
    auto& requests = all.emplace_back();
    for (const DeviceRoom::Wanted& wanted : room.wantedBy(*shape)) {
      if (wanted.need != nullptr && wanted.need->shared) continue;
      const MatchedClaim& claim =
          room.hardware().matcher->match(*wanted.kind, *room.hardware().matches);
      for (const auto& alternatives : claim.requests) requests.push_back(&alternatives);
    }
  }
  return all;
}

/// Each request is taken to be met by its lightest alternative, with its lightest candidate.
Measure measureDevicesBy(const DeviceRequests& all, std::int64_t capacity,
                         const std::function<std::int64_t(const Candidate&)>& weigh) {
  const auto lightest = [](const auto& range, const auto& weightOf) {
    std::int64_t least = range.empty() ? 0 : kNoLimit;
    for (const auto& one : range) least = std::min(least, weightOf(one));
    return least;
  };
  const auto weighAll = [&](const MatchedAlternative& alternative) -> std::int64_t {
    if (alternative.source->adminAccess) return 0;
    return lightest(alternative.candidates, weigh) * alternative.source->count.value_or(1);
  };
  Measure measure{capacity};
  for (const auto& requests : all) {
    std::int64_t& weight = measure.weights.emplace_back();
    for (const auto* alternatives : requests) weight += lightest(*alternatives, weighAll);
  }
  return measure;
}

/// The devices that any one request could get are a measure, and so are all of them together.
void countDevices(const DeviceRoom& room, const DeviceRequests& all,
                  std::vector<Measure>& measures) {
  constexpr std::size_t kMaxSets = 16;
  const std::vector<Inventory::Device>& devices = room.inventory().devices;
  std::set<std::vector<bool>> sets;
  std::vector<bool> any(devices.size());
  const auto addSetOf = [&](const MatchedAlternative& alternative) {
    std::vector<bool> set(devices.size());
    for (const Candidate& candidate : alternative.candidates) {
      if (!devices[candidate.device].source->isShareable)
        any[candidate.device] = set[candidate.device] = true;
    }
    if (sets.size() < kMaxSets) sets.insert(std::move(set));
  };
  for (const auto& requests : all) {
    for (const auto* alternatives : requests) std::ranges::for_each(*alternatives, addSetOf);
  }
  sets.insert(any);
  for (const std::vector<bool>& set : sets) {
    std::int64_t free = 0;
    for (DeviceId id = 0; id < set.size(); ++id)
      free += set[id] && room.use().holders[id].exclusive == 0 ? 1 : 0;
    measures.push_back(measureDevicesBy(
        all, free, [&](const Candidate& candidate) { return set[candidate.device] ? 1 : 0; }));
  }
}

/// The n-th gauges of all counter sets add up to one measure, and so do those of all shareable
/// devices. A node's cards are alike, so that sums counters of one name; any sum would be sound.
void sumGauges(const DeviceRoom& room, const DeviceRequests& all, std::span<const Range> owners,
               std::vector<Measure>& measures) {
  const Inventory& inventory = room.inventory();
  for (std::uint32_t place = 0;; ++place) {
    std::vector<bool> isSummed(inventory.totals.size());
    Int128 free = 0;
    bool isAny = false;
    for (const Range& gauges : owners) {
      const std::uint32_t gauge = gauges.begin + place;
      if (gauge >= gauges.end) continue;
      isAny = isSummed[gauge] = true;
      free += std::max<Int128>(inventory.totals[gauge] - room.use().drawn[gauge], 0);
    }
    if (!isAny) return;
    const Int128 unit = (free >> 48U) + 1;
    measures.push_back(
        measureDevicesBy(all, static_cast<std::int64_t>(free / unit), [&](const Candidate& one) {
          const Inventory::Device& device = inventory.devices[one.device];
          Int128 sum = 0;
          for (const Draw& draw : device.source->isShareable ? one.share : device.counters)
            sum += isSummed[draw.gauge] ? draw.amount : 0;
          return static_cast<std::int64_t>(std::min(sum, free) / unit);
        }));
  }
}

void measureDevices(const DeviceRoom& room, Shapes shapes, std::vector<Measure>& measures) {
  const DeviceRequests all = deviceRequestsOf(room, shapes);
  countDevices(room, all, measures);
  std::vector<Range> owners;
  for (const Inventory::CounterSet& set : room.inventory().sets) owners.push_back(set.gauges);
  sumGauges(room, all, owners, measures);
  owners.clear();
  for (const Inventory::Device& device : room.inventory().devices)
    owners.push_back(device.capacities);
  sumGauges(room, all, owners, measures);
}

}  // namespace

bool isFlat(const Room& room, const Shape& shape) {
  return !shape.hasClaims && !(room.cards() && shape.cards) &&
         std::ranges::none_of(shape.extended, [&](const ExtendedResource& resource) {
           return room.isServedByDevices(shape, resource.id);
         });
}

std::vector<Measure> measure(const Room& room, Shapes shapes, const ResourceTable& resources) {
  std::vector<Measure> measures;
  measureResources(room, shapes, resources, measures);
  if (room.cards()) measureCards(*room.cards(), shapes, measures);
  if (room.devices()) measureDevices(*room.devices(), shapes, measures);
  return measures;
}

}  // namespace gpuscale::estimator::best
