#include "kube/devices/slice.h"

#include <algorithm>

namespace gpuscale::kube {
namespace {

/// The first of min, min + step, ... that is at least `requested`. Steps are whole units.
Quantity roundUpToStep(const Quantity& requested, const Quantity& min, const Quantity& step) {
  const Int128 stride = std::max<std::int64_t>(step.value(), 1);
  const Int128 rounded =
      min.value() + (divideUp<Int128>(requested.value() - min.value(), stride) * stride);
  const Int128 largest = std::numeric_limits<std::int64_t>::max();
  return Quantity(static_cast<std::int64_t>(std::min(rounded, largest)),
                  Quantity::Notation::kBinary);
}

}  // namespace

std::optional<Quantity> Capacity::consumedBy(const Quantity* requested) const {
  if (requested == nullptr) return policy ? policy->fallback.value_or(value) : value;
  if (!policy) return *requested;
  const RequestPolicy& rule = *policy;
  if (rule.min) {
    Quantity amount = std::max(*requested, *rule.min);
    if (rule.step) amount = roundUpToStep(amount, *rule.min, *rule.step);
    return rule.max && amount > *rule.max ? std::nullopt : std::optional(amount);
  }
  if (rule.validValues.empty()) return *requested;
  const auto enough = std::ranges::lower_bound(rule.validValues, *requested);
  return enough == rule.validValues.end() ? std::nullopt : std::optional(*enough);
}

std::optional<Quantity> Capacity::consumedBy(const ResourceList& requests,
                                             std::string_view name) const {
  const auto request = requests.find(name);
  return consumedBy(request == requests.end() ? nullptr : &request->second);
}

const Attribute* Device::findAttribute(std::string_view driver, std::string_view fullName) const {
  auto found = attributes.find(fullName);
  const std::size_t slash = fullName.find('/');
  if (found == attributes.end() && fullName.substr(0, slash) == driver) {
    found = attributes.find(fullName.substr(slash + 1));
  }
  return found == attributes.end() ? nullptr : &found->second;
}

std::string_view Device::textOf(std::string_view driver, std::string_view id) const {
  const Attribute* attribute = findAttribute(driver, std::string(driver).append("/").append(id));
  return attribute != nullptr ? attribute->text : std::string_view();
}

std::vector<CurrentPool> poolsOf(std::span<const SlicePtr> slices) {
  std::vector<SlicePtr> sorted(slices.begin(), slices.end());
  std::ranges::sort(sorted, [](const SlicePtr& a, const SlicePtr& b) {
    // The newest generation comes first.
    return std::tie(a->pool, b->generation, a->meta.name) <
           std::tie(b->pool, a->generation, b->meta.name);
  });
  std::vector<CurrentPool> pools;
  for (const SlicePtr& slice : sorted) {
    if (pools.empty() || pools.back().id != slice->pool) {
      pools.push_back({slice->pool, {slice}});
    } else if (slice->generation == pools.back().slices.front()->generation) {
      pools.back().slices.push_back(slice);
    }
  }
  return pools;
}

}  // namespace gpuscale::kube
