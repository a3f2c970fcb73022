#include "estimator/shape.h"

#include <iterator>

#include <fmt/format.h>

#include "gpu/accelerators.h"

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

std::string keyOf(const Shape& shape, const kube::ResourceList& requests) {
  const kube::PodSpec& spec = *shape.spec;
  std::string key = fmt::format("{} {} {} ", shape.priority, shape.scoredCpu, shape.scoredMemory);
  const auto out = std::back_inserter(key);
  for (const auto& [name, quantity] : requests) {
    if (!quantity.isZero()) fmt::format_to(out, "{}={},", name, kube::toAmount(name, quantity));
  }
  for (const kube::Toleration& t : spec.tolerations) {
    fmt::format_to(out, "t{:?}{}{:?}{:?}", t.key, t.anyValue, t.value, t.effect);
  }
  appendKey(key, spec.nodeSelector);
  const auto appendTerm = [&](const kube::NodeSelectorTerm& term) {
    appendKey(key, term.labels);
    appendKey(key, term.name);
  };
  for (const kube::NodeSelectorTerm& term : spec.requiredAffinity) appendTerm(term);
  for (const kube::PreferredTerm& preferred : spec.preferredAffinity) {
    fmt::format_to(out, "w{}", preferred.weight);
    appendTerm(preferred.term);
  }
  return key;
}

Shape makeShape(const kube::PodSpecPtr& spec, ResourceTable& table) {
  constexpr std::int64_t kScoredMilliCpu = 100;
  constexpr std::int64_t kScoredMemory = std::int64_t{200} << 20U;
  kube::ResourceList requests = spec->totalRequests();
  requests[kube::kPods] = kube::Quantity(1);

  Shape shape{.cpu = kube::quantityOf(requests, kube::kCpu).milliValue(),
              .memory = kube::quantityOf(requests, kube::kMemory).value(),
              .wantsGpu = gpu::autoscalerGpuIn(requests).has_value(),
              .priority = spec->priority.value_or(0),
              .spec = spec};
  shape.scoredCpu = scoredAmount(*spec, kube::kCpu, shape.cpu, kScoredMilliCpu);
  shape.scoredMemory = scoredAmount(*spec, kube::kMemory, shape.memory, kScoredMemory);
  for (const auto& [name, quantity] : requests) {
    const std::int64_t amount = kube::toAmount(name, quantity);
    if (amount > 0) shape.requests.push_back({table.idOf(name), amount});
  }
  shape.key = keyOf(shape, requests);
  return shape;
}

}  // namespace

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
  std::weak_ptr<const Shape>& slot = byKey_[made.key];
  ShapePtr shape = slot.lock();
  if (!shape) {
    made.id = nextId_++;
    slot = shape = std::make_shared<const Shape>(std::move(made));
  }
  seen = {spec, shape};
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
