#include "estimator/shape.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "gpu/accelerators.h"
#include "gpu/volcano.h"

namespace gpuscale::estimator {
namespace {

std::int64_t scoredAmount(const kube::PodSpec& spec, const char* resource, std::int64_t requested,
                          std::int64_t fallback) {
  const auto mentions = [&](const kube::ResourceRequirements& resources) {
    return resources.requests.contains(resource) || resources.limits.contains(resource);
  };
  if (mentions(spec.resources)) return requested;
  // The cap keeps absurd requests, which fit nowhere, clear of overflow.
  std::int64_t total = std::min(requested, std::int64_t{1} << 55U);
  for (const kube::Container& container : spec.containers) {
    if (!mentions(container.resources)) total += fallback;
  }
  return total;
}

/// `{:?}` quotes and escapes, so that no two contents give one key.
void appendKey(std::string& key, const kube::Selector& selector) {
  for (const kube::Requirement& requirement : selector) {
    fmt::format_to(std::back_inserter(key), "{:?}{}{:?}", requirement.key,
                   static_cast<int>(requirement.op), fmt::join(requirement.values, ""));
    key += ',';
  }
  key += ';';
}

void appendKey(std::string& key, const kube::NodeSelectorTerm& term) {
  appendKey(key, term.labels);
  appendKey(key, term.name);
}

std::string keyOf(const Shape& shape, const kube::ResourceList& requests) {
  const kube::PodSpec& spec = *shape.spec;
  std::string key = fmt::format("{} {} {} {:?}{} ", shape.priority, shape.scoredCpu,
                                shape.scoredMemory, spec.schedulerName, spec.preempts);
  const auto out = std::back_inserter(key);
  for (const auto& [name, quantity] : requests) {
    if (!quantity.isZero()) fmt::format_to(out, "{}={},", name, kube::toAmount(name, quantity));
  }
  for (const kube::Toleration& t : spec.tolerations) {
    fmt::format_to(out, "t{:?}{}{:?}{:?}", t.key, t.anyValue, t.value, t.effect);
  }
  appendKey(key, spec.nodeSelector);
  for (const kube::NodeSelectorTerm& term : spec.requiredAffinity) appendKey(key, term);
  for (const kube::PreferredTerm& preferred : spec.preferredAffinity) {
    fmt::format_to(out, "w{}", preferred.weight);
    appendKey(key, preferred.term);
  }
  return key;
}

Shape makeShape(const kube::PodSpecPtr& spec, ResourceTable& table) {
  constexpr std::int64_t kScoredMilliCpu = 100;
  constexpr std::int64_t kScoredMemory = std::int64_t{200} << 20U;
  kube::ResourceList requests = spec->totalRequests();
  const bool wantsSharedCards = std::ranges::any_of(
      requests, [](const auto& entry) { return entry.first.starts_with("volcano.sh/"); });
  requests.erase(gpu::kVgpuMemoryPercentage);
  requests[kube::kPods] = kube::Quantity(1);

  Shape shape{.cpu = kube::quantityOf(requests, kube::kCpu).milliValue(),
              .memory = kube::quantityOf(requests, kube::kMemory).value(),
              .wantsGpu = gpu::autoscalerGpuIn(requests).has_value(),
              .wantsSharedCards = wantsSharedCards,
              .priority = spec->priority.value_or(0),
              .spec = spec};
  shape.scoredCpu = scoredAmount(*spec, kube::kCpu, shape.cpu, kScoredMilliCpu);
  shape.scoredMemory = scoredAmount(*spec, kube::kMemory, shape.memory, kScoredMemory);
  for (const auto& [name, quantity] : requests) {
    const std::int64_t amount = kube::toAmount(name, quantity);
    if (amount == 0) continue;
    shape.requests.push_back({table.idOf(name), amount});
    if (name.find('/') != std::string::npos) shape.extended.push_back({table.idOf(name), name});
  }
  shape.key = keyOf(shape, requests);
  return shape;
}

}  // namespace

std::string describeFullHome(const ClaimNeed& need, std::string_view node) {
  return fmt::format(
      "claim {}: all pods that share {} must be on one node, and {} can't take these", need.name,
      need.shared.value_or(kube::Key()).toString(), node);
}

ResourceTable::ResourceTable() {
  for (const char* name : {kube::kCpu, kube::kMemory, kube::kPods}) idOf(name);
}

ResourceId ResourceTable::idOf(std::string_view name) {
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  const auto id = static_cast<ResourceId>(names_.size());
  names_.emplace_back(name);
  ids_.emplace(name, id);
  return id;
}

Amounts ResourceTable::amountsOf(const kube::ResourceList& resources) {
  Amounts amounts;
  for (const auto& [name, quantity] : resources) {
    if (!quantity.isZero()) amounts.add(idOf(name), kube::toAmount(name, quantity));
  }
  return amounts;
}

ShapePtr ShapeTable::shapeOf(const kube::PodSpecPtr& spec) {
  if (bySpec_.size() + byKey_.size() >= sweepAt_) forgetTheDead();
  // A live entry means that the address is still that spec's.
  Seen& seen = bySpec_[spec.get()];
  if (ShapePtr known = seen.shape.lock(); known && !seen.spec.expired()) return known;

  Shape made = makeShape(spec, resources_);
  ShapePtr shape = intern(made.key, [&] { return made; });
  seen = {spec, shape};
  return shape;
}

ShapePtr ShapeTable::shapeOf(const kube::PodSpecPtr& spec, Extras extras) {
  ShapePtr plain = shapeOf(spec);
  ClaimNeeds& needs = extras.claims;
  std::string key =
      needs.key + needs.missing + extras.ties.key + (extras.cards ? extras.cards->key() : "");
  for (const VolumeNeed& volume : extras.volumes) {
    key += fmt::format("v{:?}", volume.name);
    for (const kube::NodeSelectorTerm& term : volume.nodes) appendKey(key, term);
  }
  if (key.empty()) return plain;
  key.insert(0, plain->key);
  ShapePtr withoutCards =
      extras.cards ? shapeOf(spec, {needs, extras.ties, extras.volumes}) : nullptr;
  return intern(key, [&] {
    Shape shape = *plain;
    shape.key = key;
    shape.hasClaims = !needs.claims.empty() || !needs.missing.empty();
    shape.sharesClaims =
        std::ranges::any_of(needs.claims, [](const auto& need) { return need.shared.has_value(); });
    shape.claims = std::move(needs.claims);
    shape.missingClaim = std::move(needs.missing);
    shape.cards = std::move(extras.cards);
    shape.ties = std::move(extras.ties);
    shape.volumes = std::move(extras.volumes);
    shape.plain = std::move(plain);
    shape.withoutCards = std::move(withoutCards);
    return shape;
  });
}

template <typename Make>
ShapePtr ShapeTable::intern(const std::string& key, const Make& make) {
  std::weak_ptr<const Shape>& slot = byKey_[key];
  if (ShapePtr known = slot.lock()) return known;
  const auto shape = std::make_shared<Shape>(make());
  shape->id = nextId_++;
  slot = shape;
  return shape;
}

void ShapeTable::forgetTheDead() {
  std::erase_if(byKey_, [](const auto& entry) { return entry.second.expired(); });
  std::erase_if(bySpec_, [](const auto& entry) {
    return entry.second.spec.expired() || entry.second.shape.expired();
  });
  sweepAt_ = 1024 + (2 * (bySpec_.size() + byKey_.size()));
}

}  // namespace gpuscale::estimator
