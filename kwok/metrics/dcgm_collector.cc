#include "kwok/metrics/dcgm_collector.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "kwok/fake_node.h"
#include "kwok/metrics/dra_units.h"
#include "kwok/metrics/plugin_units.h"
#include "kwok/operator/ledger.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;

struct Range {
  std::int64_t min = 100;
  std::int64_t max = 100;
};

std::optional<Range> parseRange(std::string_view text) {
  const std::size_t dash = text.find('-');
  const auto min = parseInteger(trim(text.substr(0, dash)));
  const auto max = dash == std::string_view::npos ? min : parseInteger(trim(text.substr(dash + 1)));
  if (!min || !max || *min > *max || *max > 100) return std::nullopt;
  return Range{*min, *max};
}

/// On a node that gpuscale did not make, only what the operator gave is fake.
kube::ResourceList fakeResourcesOf(const kube::Node& node) {
  if (isFake(node)) return node.capacity;
  try {
    const Ledger ledger = Ledger::of(node);
    kube::ResourceList given = node.capacity;
    std::erase_if(given, [&](const auto& entry) { return !ledger.capacity.contains(entry.first); });
    return given;
  } catch (const InputError&) {
    return {};  // The operator reports it.
  }
}

template <typename Map>
auto valuesOf(const Map& map) {
  std::vector<typename Map::mapped_type> values;
  values.reserve(map.size());
  for (const auto& [key, value] : map) values.push_back(value);
  return values;
}

/// Sorts them, and makes one of a unit that both a device plugin and a DRA driver offer.
std::vector<Unit> merged(std::vector<Unit> units) {
  std::map<std::tuple<std::int64_t, std::int64_t, std::string>, Unit> distinct;
  for (Unit& unit : units) {
    const auto [entry, isNew] =
        distinct.try_emplace({unit.card, unit.instanceId, unit.profile}, unit);
    if (!isNew) std::ranges::move(unit.holders, std::back_inserter(entry->second.holders));
  }
  return valuesOf(distinct);
}

}  // namespace

DcgmCollector::DcgmCollector(Clock& clock, Cluster& cluster, DcgmOptions options,
                             Warnings& warnings)
    : clock_(&clock), cluster_(&cluster), options_(std::move(options)), warnings_(&warnings) {
  watch<kube::Node>(cluster, Kind::kNode, lifetime_, std::bind_front(&DcgmCollector::onNode, this));
  watch<kube::Pod>(cluster, Kind::kPod, lifetime_, std::bind_front(&DcgmCollector::onPod, this));
  if (options_.watchesDra) watchDra();
}

void DcgmCollector::watchDra() {
  if (std::exchange(isWatchingDra_, true)) return;
  watch<kube::ResourceSlice>(*cluster_, Kind::kResourceSlice, lifetime_,
                             std::bind_front(&DcgmCollector::onSlice, this));
  cluster_->watch(Kind::kResourceClaim, [](const auto&, const auto&) {});  // For the cache.
}

std::vector<Reading> DcgmCollector::read() {
  const Time now = clock_->now();
  std::vector<Reading> readings;
  for (auto& [name, host] : hosts_) {
    if (!host.node) continue;
    for (Unit& unit : unitsOf(host)) measure(name, std::move(unit), now, readings);
  }
  return readings;
}

void DcgmCollector::onNode(const kube::NodePtr& before, const kube::NodePtr& after) {
  const std::string& name = (after ? after : before)->meta.name;
  const bool isMeasured = after && !options_.isLeftOut(*after) &&
                          (isFake(*after) || after->meta.annotations.contains(kLedgerAnnotation));
  hosts_[name].node = isMeasured ? after : nullptr;
  dropIfEmpty(name);
}

void DcgmCollector::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  if (after && after->isBound() && !after->isFinished()) {
    hosts_[after->nodeName].pods[after->key()] = after;
  } else if (before && before->isBound()) {
    hosts_[before->nodeName].pods.erase(before->key());
    dropIfEmpty(before->nodeName);
  }
}

void DcgmCollector::onSlice(const kube::SlicePtr& before, const kube::SlicePtr& after) {
  if (after) {
    hosts_[after->nodeName].slices[after->key()] = after;
  } else {
    hosts_[before->nodeName].slices.erase(before->key());
    dropIfEmpty(before->nodeName);
  }
}

void DcgmCollector::dropIfEmpty(const std::string& nodeName) {
  const Host& host = hosts_[nodeName];
  if (!host.node && host.pods.empty() && host.slices.empty()) hosts_.erase(nodeName);
}

std::vector<Unit> DcgmCollector::unitsOf(Host& host) {
  const kube::Node& node = *host.node;
  std::vector<kube::PodPtr> pods = valuesOf(host.pods);
  std::ranges::stable_sort(pods, {}, [](const kube::PodPtr& pod) { return pod->meta.created; });

  const bool hasGrant = node.meta.annotations.contains(kLedgerAnnotation);
  const gpu::Cards* known = hasGrant ? nullptr : options_.cardsOf(node);
  const auto shared = isFake(node) ? gpu::sharedCardsOf(node) : std::nullopt;
  kube::ResourceList offered = fakeResourcesOf(node);
  if (shared) offered.erase(gpu::kGpuNumber);
  std::vector<Unit> units = pluginUnitsOf(node, offered, known);
  host.seating.seat(pods, units);
  if (shared)
    std::ranges::move(host.volcano.read(node, *shared, pods, known), std::back_inserter(units));
  if (isFake(node)) {
    const auto findClaim = [this](const kube::Key& key) {
      return kube::as<kube::ResourceClaim>(cluster_->cached(Kind::kResourceClaim, key));
    };
    std::ranges::move(draUnitsOf(node.meta.name, valuesOf(host.slices), pods, findClaim),
                      std::back_inserter(units));
  }
  if (const auto failed = parseInteger(node.meta.annotations.get(kFailedCardAnnotation)))
    std::erase_if(units, [&](const Unit& unit) { return unit.card == *failed; });
  return merged(std::move(units));
}

void DcgmCollector::measure(const std::string& nodeName, Unit unit, Time now,
                            std::vector<Reading>& readings) {
  const std::vector<Holder> holders = std::exchange(unit.holders, {});
  const std::int64_t shares = std::max<std::int64_t>(unit.replicas, std::ssize(holders));
  const std::size_t first = readings.size();
  std::int64_t freeMib = unit.memoryMib;
  for (auto holder = holders.begin(); holder != holders.end(); ++holder) {
    if (std::find(holders.begin(), holder, *holder) != holder) continue;
    const kube::Pod& pod = *holder->pod;
    Reading& reading = readings.emplace_back(Reading{nodeName, unit, pod.key(), holder->container});
    if (pod.phase != kube::Phase::kRunning) continue;
    reading.utilization = std::min(utilizationOf(pod, unit, now), holder->mostUtilization);
    reading.usedMib =
        holder->memoryMib.value_or(unit.memoryMib * std::ranges::count(holders, *holder) / shares);
    freeMib -= reading.usedMib;
  }
  if (holders.empty()) readings.push_back({nodeName, std::move(unit)});
  for (std::size_t i = first; i < readings.size(); ++i) readings[i].freeMib = freeMib;
}

std::int64_t DcgmCollector::utilizationOf(const kube::Pod& pod, const Unit& unit, Time now) {
  const std::string* text = pod.meta.annotations.find(kUtilizationAnnotation);
  const std::optional<Range> range = text != nullptr ? parseRange(*text) : Range();
  if (!range) {
    const std::string problem =
        fmt::format("{}: expected a percentage or a range such as 10-30, got {}",
                    kUtilizationAnnotation, quote(*text));
    warnings_->add(problem, fmt::format("pod {}: {}; it reads 100", pod.key().toString(), problem));
    return Range().max;
  }
  Random random(options_.seed, fmt::format("{}/{}/{}/{}", now.time_since_epoch() / kRedraw,
                                           pod.meta.uid, unit.card, unit.instanceId));
  return range->min + static_cast<std::int64_t>(random.below(range->max - range->min + 1));
}

}  // namespace gpuscale::kwok
