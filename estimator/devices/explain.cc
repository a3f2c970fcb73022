#include "estimator/devices/explain.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::estimator {
namespace {

/// "profile 1g.5gb, 2g.10gb; type mig": what the devices have where the selectors look.
std::string describeInputs(const kube::DeviceAlternative& alternative, const DeviceRoom& room) {
  constexpr std::size_t kMostValues = 8;
  Matcher& matcher = *room.hardware().matcher;
  const Inventory& inventory = room.inventory();
  std::vector<kube::DeviceSelector> selectors =
      matcher.classes().find(alternative.className)->selectors;
  selectors.insert(selectors.end(), alternative.selectors.begin(), alternative.selectors.end());

  std::map<std::string, std::set<std::string>> values;
  for (DeviceId id = 0; id < inventory.devices.size(); ++id) {
    const kube::Device& device = *inventory.devices[id].source;
    values["driver"].insert(inventory.driverOf(id));
    for (const kube::DeviceSelector& selector : selectors) {
      for (const auto& [name, text] :
           matcher.selectors().inputsOf(selector, inventory.driverOf(id), device)) {
        values[name].insert(text);
      }
    }
    for (const auto& [name, capacity] : device.capacity) {
      if (alternative.capacity.contains(name)) values[name].insert(capacity.value.toString());
    }
  }
  std::vector<std::string> parts;
  for (auto& [name, texts] : values) {
    const bool isCut = texts.size() > kMostValues;
    if (isCut) texts.erase(std::next(texts.begin(), kMostValues), texts.end());
    parts.push_back(fmt::format("{} {}{}", name, fmt::join(texts, ", "), isCut ? ", ..." : ""));
  }
  return parts.empty() ? "" : fmt::format(" (its devices have {})", fmt::join(parts, " and "));
}

/// Empty if the node has enough devices for this alternative, leaving aside what else is asked.
std::string whyTooFew(const MatchedAlternative& alternative, const DeviceRoom& room) {
  const kube::DeviceAlternative& source = *alternative.source;
  const std::int64_t count =
      source.count.value_or(std::max<std::int64_t>(std::ssize(alternative.candidates), 1));
  const std::string needs =
      fmt::format("needs {} of class {}{}", counted(count, "device"), source.className,
                  source.selectors.empty() && source.capacity.empty() ? "" : " as selected");
  const std::int64_t usable =
      std::ranges::count(alternative.candidates, true, &Candidate::isTolerated);
  if (usable >= count) {
    return count > kube::kMaxDevicesPerClaim
               ? fmt::format("{}, a claim can hold {}", needs, kube::kMaxDevicesPerClaim)
               : "";
  }
  const auto tainted = std::ranges::find(alternative.candidates, false, &Candidate::isTolerated);
  if (tainted == alternative.candidates.end()) {
    return fmt::format("{}, a node has {}{}", needs, usable,
                       usable == 0 ? describeInputs(source, room) : "");
  }
  const kube::Device& device = *room.inventory().devices[tainted->device].source;
  return fmt::format("{}, a node has {} without the taint {}", needs, usable,
                     kube::firstRepelling(device.taints, source.tolerations)->toString());
}

std::string whyTooFew(const MatchedClaim& claim, const DeviceRoom& room) {
  for (const std::vector<MatchedAlternative>& alternatives : claim.requests) {
    std::vector<std::string> reasons;
    for (const MatchedAlternative& one : alternatives) {
      const bool isNamed = claim.requests.size() > 1 || alternatives.size() > 1;
      const std::string reason = whyTooFew(one, room);
      if (!reason.empty())
        reasons.push_back(isNamed ? one.request->nameOf(*one.source) + ' ' + reason : reason);
    }
    if (reasons.size() == alternatives.size()) return fmt::format("{}", fmt::join(reasons, "; "));
  }
  return "";
}

std::string nameOf(const DeviceRoom::Wanted& wanted, const Shape& shape, const DeviceRoom& room) {
  if (wanted.need != nullptr) return "claim " + wanted.need->name;
  std::vector<std::string_view> names;
  for (const ExtendedResource& resource : shape.extended) {
    if (room.classServing(shape, resource.id) != nullptr) names.emplace_back(resource.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string describeConflict(std::span<const MatchedClaim* const> claims, const DeviceRoom& room) {
  std::string text =
      "its devices can't all be had at once: they overlap, run out of capacity, or are taken";
  for (const MatchedClaim* claim : claims) {
    for (const kube::DeviceConstraint& constraint : claim->spec->constraints) {
      text += fmt::format(", or break {}Attribute {}",
                          constraint.wantsDistinct ? "distinct" : "match", constraint.attribute);
    }
  }
  for (const Inventory::Pool& pool : room.inventory().pools) {
    if (!pool.defect.empty()) text += "; " + pool.defect;
  }
  return text;
}

}  // namespace

std::string whyNoDevices(const DeviceRoom* room, const Shape& shape) {
  if (!shape.missingClaim.empty()) return shape.missingClaim;
  if (room == nullptr) {
    if (shape.claims.empty()) return "";
    const ClaimNeed& need = shape.claims.front();
    return fmt::format("claim {}: needs DRA devices of class {}, a node has none", need.name,
                       need.kind->spec->requests.front().alternatives.front().className);
  }
  const std::vector<DeviceRoom::Wanted> wanted = room->wantedBy(shape);
  std::vector<const MatchedClaim*> claims;
  claims.reserve(wanted.size());
  for (const DeviceRoom::Wanted& one : wanted) {
    claims.push_back(&room->hardware().matcher->match(*one.kind, *room->hardware().matches));
  }
  DeviceUse use = room->use();
  const SearchResult result = allocate(room->inventory(), claims, use);
  if (result.outcome == SearchResult::Outcome::kFound) return "";
  if (result.outcome == SearchResult::Outcome::kError) {
    return nameOf(wanted[result.claimAtFault], shape, *room) + ": " + result.error;
  }
  if (result.outcome == SearchResult::Outcome::kGaveUp) {
    return fmt::format(
        "the search for its devices was given up after {} steps; kube-scheduler's would likely "
        "time out",
        kMaxSearchSteps);
  }
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const std::string reason = whyTooFew(*claims[i], *room);
    if (!reason.empty()) return nameOf(wanted[i], shape, *room) + ": " + reason;
  }
  return describeConflict(claims, *room);
}

}  // namespace gpuscale::estimator
