#include "test/support/random_devices.h"

#include <array>

#include <fmt/format.h>

#include "kube/node.h"

namespace gpuscale::test {
namespace {

using kube::Quantity;
using Type = kube::Attribute::Type;

constexpr const char* kExtendedResource = "example.com/large";

bool oneIn(std::size_t times, Random& random) {
  return random.below(times) == 0;
}

std::int64_t between(std::int64_t low, std::int64_t high, Random& random) {
  return low + static_cast<std::int64_t>(random.below(high - low + 1));
}

/// `$` stands for the driver's attributes.
kube::DeviceSelector selector(std::string text) {
  for (auto at = text.find('$'); at != std::string::npos; at = text.find('$')) {
    text.replace(at, 1, fmt::format("device.attributes['{}']", kRandomDriver));
  }
  return {text};
}

kube::Capacity randomShareable(Quantity value, Random& random) {
  kube::RequestPolicy policy{Quantity(2)};
  switch (random.below(3)) {
    case 0:
      return {value};
    case 1:
      policy.validValues = {Quantity(2), Quantity(4), Quantity(8)};
      break;
    default:
      policy = {Quantity(2), {}, Quantity(2), Quantity(8), Quantity(3)};
  }
  return {value, std::make_shared<const kube::RequestPolicy>(policy)};
}

kube::DeviceAlternative randomAlternative(bool devicesAreShareable, Random& random) {
  constexpr auto kSelectors = std::to_array<const char*>(
      {"$.model == 'a'", "$.model in ['b', 'c']", "$.id % 2 == 0 || $.model.startsWith('a')",
       "has($.numa) && $.numa == 0", "$.?numa.orValue(1) == 1", "$.numa >= 0",
       "cel.bind(d, $, d.id != 1 && d.firmware.isGreaterThan(semver('1.1.0')))",
       "device.capacity['random.example.com'].memory.compareTo(quantity('12')) >= 0"});
  kube::DeviceAlternative made{.className = oneIn(4, random) ? "large" : "any"};
  if (oneIn(2, random)) made.selectors = {selector(kSelectors.at(random.below(kSelectors.size())))};
  if (oneIn(3, random)) made.count = between(2, 3, random);
  if (oneIn(10, random)) made.count.reset();
  if (oneIn(3, random))
    made.tolerations = {{.key = oneIn(2, random) ? "hot" : "", .anyValue = true}};
  if (oneIn(devicesAreShareable ? 2 : 8, random))
    made.capacity["memory"] = Quantity(between(1, 10, random));
  return made;
}

kube::ClaimSpecPtr randomClaimSpec(bool devicesAreShareable, Random& random) {
  const auto spec = std::make_shared<kube::ClaimSpec>();
  std::vector<std::string> names;
  for (std::int64_t left = oneIn(3, random) ? 2 : 1; left > 0; --left) {
    kube::DeviceRequest request{fmt::format("r{}", left),
                                {randomAlternative(devicesAreShareable, random)}};
    if (oneIn(4, random)) {
      request.alternatives.push_back(randomAlternative(devicesAreShareable, random));
      request.alternatives[0].name = "first";
      request.alternatives[1].name = "second";
    } else {
      request.alternatives[0].adminAccess = oneIn(10, random);
    }
    names.insert(names.end(), {request.name, request.nameOf(request.alternatives[0])});
    spec->requests.push_back(request);
  }
  if (oneIn(3, random)) {
    spec->constraints = {{{},
                          fmt::format("{}/{}", kRandomDriver, oneIn(2, random) ? "numa" : "model"),
                          oneIn(3, random)}};
    if (oneIn(3, random)) spec->constraints[0].requests = {names[random.below(names.size())]};
  }
  return spec;
}

}  // namespace

std::vector<std::shared_ptr<kube::DeviceClass>> randomClasses() {
  const auto any = std::make_shared<kube::DeviceClass>();
  any->meta.name = "any";
  any->selectors = {selector("has($.id)")};
  const auto large = std::make_shared<kube::DeviceClass>();
  large->meta.name = "large";
  large->selectors = {selector("device.capacity['random.example.com'].memory == quantity('16')")};
  large->extendedResourceName = kExtendedResource;
  return {any, large};
}

std::shared_ptr<kube::ResourceSlice> randomSlice(const std::string& nodeName, Random& random) {
  const bool hasCounters = oneIn(3, random);
  const bool isShareable = !hasCounters && oneIn(3, random);
  const auto content = std::make_shared<kube::SliceContent>();
  if (hasCounters) {
    for (const char* name : {"card-0", "card-1"}) {
      content->counterSets.push_back({name, {{"cores", Quantity(4)}, {"slots", Quantity(3)}}});
    }
  }
  for (std::int64_t id = 0, count = between(2, 7, random); id < count; ++id) {
    kube::Device device{fmt::format("device-{}", id),
                        {{"id", {Type::kInt, std::to_string(id)}},
                         {"model", {Type::kString, oneIn(2, random) ? "a" : "b"}},
                         {"firmware", {Type::kVersion, oneIn(4, random) ? "1.1.0" : "1.10.0"}}}};
    if (!oneIn(8, random))
      device.attributes["numa"] = {Type::kInt, std::to_string(random.below(2))};
    const Quantity memory(oneIn(2, random) ? 8 : 16);
    device.isShareable = isShareable && !oneIn(5, random);
    device.capacity["memory"] =
        device.isShareable ? randomShareable(memory, random) : kube::Capacity{memory};
    if (hasCounters && !oneIn(8, random)) {
      device.consumes = {{content->counterSets[random.below(2)].name,
                          {{"cores", Quantity(between(1, 4, random))},
                           {"slots", Quantity(between(0, 2, random))}}}};
    }
    if (oneIn(8, random))
      device.taints = {{oneIn(2, random) ? "hot" : "old", "", kube::kNoSchedule}};
    content->devices.push_back(device);
  }
  auto slice = std::make_shared<kube::ResourceSlice>();
  slice->meta.name = slice->nodeName = nodeName;
  slice->pool = {kRandomDriver, nodeName};
  slice->content = content;
  return slice;
}

RandomPod randomPod(const std::string& name, const kube::ResourceSlice& slice,
                    const std::string& earlierClaim, Random& random) {
  const bool isShareable = std::ranges::any_of(slice.content->devices, &kube::Device::isShareable);
  const auto spec = std::make_shared<kube::PodSpec>();
  spec->containers = {{"main", "none"}};
  spec->nodeSelector = kube::selectorFor({{kube::kHostnameLabel, slice.nodeName}});
  spec->tolerations = {{.anyValue = true}};
  RandomPod made{std::make_shared<kube::Pod>()};
  const bool asksByResource = oneIn(10, random);
  if (asksByResource)
    spec->containers[0].resources.limits[kExtendedResource] = Quantity(between(1, 2, random));
  for (int left = (oneIn(5, random) ? 2 : 1) - (asksByResource ? 1 : 0); left > 0; --left) {
    const auto claim = made.claims.emplace_back(std::make_shared<kube::ResourceClaim>());
    claim->meta = {.name = fmt::format("{}-{}", name, left), .ns = "default"};
    claim->spec = randomClaimSpec(isShareable, random);
    spec->claims.push_back({claim->meta.name, claim->meta.name});
  }
  if (oneIn(5, random) && !earlierClaim.empty())
    spec->claims.push_back({earlierClaim, earlierClaim});
  made.pod->meta = {.name = name, .ns = "default"};
  made.pod->spec = spec;
  return made;
}

}  // namespace gpuscale::test
