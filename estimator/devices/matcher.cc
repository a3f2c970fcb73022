#include "estimator/devices/matcher.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/document/writer.h"
#include "kube/codec/codec.h"

namespace gpuscale::estimator {
namespace {

/// What `requests` take of each capacity of `device`. Empty if it is too small, or lacks one.
std::optional<std::vector<Draw>> shareOf(const kube::ResourceList& requests,
                                         const Inventory::Device& device) {
  const auto& capacities = device.source->capacity;
  const auto isThere = [&](const auto& request) { return capacities.contains(request.first); };
  if (!std::ranges::all_of(requests, isThere)) return std::nullopt;
  std::vector<Draw> share;
  std::uint32_t gauge = device.capacities.begin;
  for (const auto& [name, capacity] : capacities) {
    const auto amount = capacity.consumedBy(requests, name);
    if (!amount || *amount > capacity.value) return std::nullopt;
    if (device.source->isShareable) share.push_back({gauge++, amount->nanos()});
  }
  return share;
}

MatchedConstraint matchConstraint(const kube::DeviceConstraint& constraint,
                                  const Inventory& inventory) {
  MatchedConstraint matched{constraint.wantsDistinct};
  std::map<kube::Attribute, std::int32_t> numbers;
  for (DeviceId id = 0; id < inventory.devices.size(); ++id) {
    const kube::Attribute* attribute =
        inventory.devices[id].source->findAttribute(inventory.driverOf(id), constraint.attribute);
    matched.values.push_back(attribute == nullptr
                                 ? MatchedConstraint::kAbsent
                                 : numbers.try_emplace(*attribute, numbers.size()).first->second);
  }
  return matched;
}

std::uint64_t constraintsOn(const MatchedAlternative& alternative, const kube::ClaimSpec& spec) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < spec.constraints.size(); ++i) {
    const std::vector<std::string>& names = spec.constraints[i].requests;
    if (names.empty() || std::ranges::count(names, alternative.request->name) > 0 ||
        std::ranges::count(names, alternative.request->nameOf(*alternative.source)) > 0) {
      bits |= std::uint64_t{1} << i;
    }
  }
  return bits;
}

/// "All devices" has no meaning while some are unknown.
std::string whyAllIsUnknown(const MatchedAlternative& alternative, const Inventory& inventory) {
  for (const Inventory::Pool& pool : inventory.pools) {
    if (!pool.defect.empty()) return "it asks for all devices, but " + pool.defect;
  }
  const auto failed = std::ranges::find_if(
      alternative.candidates, [](const Candidate& one) { return one.error != nullptr; });
  return failed == alternative.candidates.end() ? "" : describeError(*failed, inventory);
}

}  // namespace

std::string describeError(const Candidate& candidate, const Inventory& inventory) {
  return fmt::format("a selector fails on the device {}: {}",
                     inventory.devices[candidate.device].source->name, *candidate.error);
}

const ClaimKind& Matcher::kindOf(const kube::ClaimSpecPtr& spec) {
  const std::string key = toCompactJson(kube::encodeClaimSpec(*spec));
  return kinds_.try_emplace(key, ClaimKind{spec, key}).first->second;
}

const ClaimKind& Matcher::kindOf(const DeviceCounts& counts) {
  std::string key;
  for (const auto& [className, count] : counts)
    fmt::format_to(std::back_inserter(key), "{}={},", className, count);
  const ClaimKind*& kind = kindsByCounts_[key];
  if (kind != nullptr) return *kind;
  const auto spec = std::make_shared<kube::ClaimSpec>();
  for (const auto& [className, count] : counts) {
    spec->requests.push_back({fmt::format("request-{}", spec->requests.size()),
                              {{.className = std::string(className), .count = count}}});
  }
  kind = &kindOf(spec);
  return *kind;
}

std::shared_ptr<Matcher::Matches> Matcher::matchesFor(std::span<const kube::CurrentPool> pools) {
  if (inventories_.size() >= sweepAt_) {
    std::erase_if(inventories_, [](const auto& entry) { return entry.second.expired(); });
    sweepAt_ = 64 + (2 * inventories_.size());
  }
  // A live entry holds these contents, so their addresses can't have passed to others.
  std::string key;
  for (const kube::CurrentPool& pool : pools) {
    key += fmt::format("{} {}", pool.id.driver, pool.isComplete() ? "" : pool.id.name);
    for (const kube::SlicePtr& slice : pool.slices)
      key += fmt::format(" {}", fmt::ptr(slice->content));
    key += fmt::format(" of {};", pool.slices.front()->sliceCount);
  }
  std::weak_ptr<Matches>& known = inventories_[key];
  std::shared_ptr<Matches> matches = known.lock();
  if (!matches) known = matches = std::make_shared<Matches>(pools);
  return matches;
}

const MatchedClaim& Matcher::match(const ClaimKind& claim, Matches& against) {
  if (std::exchange(against.classesVersion, classes_.version()) != classes_.version())
    against.claims.clear();
  const auto [entry, isNew] = against.claims.try_emplace(&claim, MatchedClaim{claim.spec});
  MatchedClaim& matched = entry->second;
  if (!isNew) return matched;

  for (const kube::DeviceConstraint& constraint : claim.spec->constraints) {
    matched.constraints.push_back(matchConstraint(constraint, against.inventory));
  }
  for (const kube::DeviceRequest& request : claim.spec->requests) {
    std::vector<MatchedAlternative>& alternatives = matched.requests.emplace_back();
    for (const kube::DeviceAlternative& source : request.alternatives) {
      const kube::DeviceClass* deviceClass = classes_.find(source.className);
      if (deviceClass == nullptr) {
        matched.error = describeMissingClass(source.className);
        return matched;
      }
      MatchedAlternative& alternative =
          alternatives.emplace_back(match(source, *deviceClass, against.inventory));
      alternative.request = &request;
      alternative.constraints = constraintsOn(alternative, *claim.spec);
      if (!source.count && matched.error.empty())
        matched.error = whyAllIsUnknown(alternative, against.inventory);
    }
  }
  return matched;
}

MatchedAlternative Matcher::match(const kube::DeviceAlternative& alternative,
                                  const kube::DeviceClass& deviceClass,
                                  const Inventory& inventory) {
  MatchedAlternative matched{.source = &alternative};
  for (DeviceId id = 0; id < inventory.devices.size(); ++id) {
    const kube::Device& device = *inventory.devices[id].source;
    const Verdict* verdict =
        &selectors_.test(deviceClass.selectors, inventory.driverOf(id), device);
    if (verdict->matches)
      verdict = &selectors_.test(alternative.selectors, inventory.driverOf(id), device);
    if (!verdict->error.empty()) {
      matched.candidates.push_back({id, &verdict->error});
      matched.hasErrors = true;
    }
    if (!verdict->matches) continue;
    if (auto share = shareOf(alternative.capacity, inventory.devices[id])) {
      const bool isTolerated =
          kube::firstRepelling(device.taints, alternative.tolerations) == nullptr;
      matched.candidates.push_back({id, nullptr, isTolerated, *std::move(share)});
    }
  }
  return matched;
}

std::string describeMissingClass(const std::string& name) {
  return fmt::format(
      "there is no DeviceClass {}; add it to the manifests, or to a group's template", name);
}

}  // namespace gpuscale::estimator
