#include "gpu/dra_driver.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::gpu {
namespace {

using kube::Attribute;
using kube::Device;
using kube::Quantity;
using Type = Attribute::Type;

constexpr const char* kNoNode = "template";

Quantity mebibytes(std::int64_t count) {
  return Quantity(count * (std::int64_t{1} << 20U), Quantity::Notation::kBinary);
}

/// "ada-lovelace" gives "Ada Lovelace".
std::string architectureOf(const Model& model) {
  std::vector<std::string> words = split(model.family, '-');
  for (std::string& word : words) word.front() = static_cast<char>(std::toupper(word.front()));
  return words.empty() ? "Unknown" : fmt::format("{}", fmt::join(words, " "));
}

/// With the attributes that a card and its instances have in common.
Device onCard(const Model& model, std::int64_t index) {
  const DriverVersion driver = driverFor(model);
  const std::string busId = pciBusId(index);
  const std::string root = pciBusId(index - (index % 2));  // Two cards share a PCIe switch.
  const auto version = [](const auto& major, const auto& minor, int patch) {
    return Attribute{Type::kVersion, fmt::format("{}.{}.{}", major, minor, patch)};
  };
  return {fmt::format("gpu-{}", index),
          {{"architecture", {Type::kString, architectureOf(model)}},
           {"brand", {Type::kString, "Nvidia"}},
           {"cudaComputeCapability", version(model.computeMajor, model.computeMinor, 0)},
           {"cudaDriverVersion", version(driver.cudaMajor, driver.cudaMinor, 0)},
           {"driverVersion", version(driver.major, driver.minor, std::stoi(driver.revision))},
           {"productName", {Type::kString, model.product}},
           {"resource.kubernetes.io/pciBusID", {Type::kString, busId}},
           {"resource.kubernetes.io/pcieRoot",
            {Type::kString, "pci" + root.substr(0, root.rfind(':'))}}}};
}

Device wholeCard(const Model& model, std::int64_t index) {
  Device device = onCard(model, index);
  device.attributes["type"].text = "gpu";
  device.attributes["uuid"].text = cardUuid(kNoNode, index);
  device.capacity["memory"].value = mebibytes(model.memoryMib);
  return device;
}

/// One amount, with its name as a capacity and its name as a counter.
struct Figure {
  const char* capacity;
  const char* counter;
  Quantity amount;
};

std::vector<Figure> figuresOf(const MigProfile& profile) {
  return {{"memory", "memory", mebibytes(profile.memoryMib)},
          {"multiprocessors", "multiprocessors", Quantity(profile.multiprocessors)},
          {"copyEngines", "copy-engines", Quantity(profile.copyEngines)},
          {"decoders", "decoders", Quantity(profile.decoders)},
          {"encoders", "encoders", Quantity()},
          {"jpegEngines", "jpeg-engines", Quantity(profile.jpegEngines)},
          {"ofaEngines", "ofa-engines", Quantity(profile.ofaEngines)}};
}

kube::CounterSet countersOf(const MigInstance& instance, std::int64_t index) {
  kube::CounterSet set{fmt::format("gpu-{}-counter-set", index)};
  for (const Figure& figure : figuresOf(*instance.profile))
    set.counters[figure.counter] = figure.amount;
  for (int i = 0; i < instance.profile->size; ++i) {
    set.counters[fmt::format("memory-slice-{}", instance.start + i)] = Quantity(1);
  }
  return set;
}

Device migDevice(const Model& model, std::int64_t index, const MigInstance& instance) {
  const MigProfile& profile = *instance.profile;
  std::string inName = profile.name;
  std::erase(inName, '.');
  std::ranges::replace(inName, '+', '-');
  Device device = onCard(model, index);
  device.name += fmt::format("-mig-{}-{}-{}", inName, profile.id, instance.start);
  device.attributes["type"].text = "mig";
  device.attributes["profile"].text = profile.name;
  device.attributes["parentUUID"].text = cardUuid(kNoNode, index);
  for (const Figure& figure : figuresOf(profile))
    device.capacity[figure.capacity].value = figure.amount;
  return device;
}

Device staticInstance(const Model& model, std::int64_t index, const MigInstance& instance) {
  Device device = migDevice(model, index, instance);
  device.attributes["uuid"].text = "MIG-" + uuidFor(device.name);
  for (int i = 0; i < instance.profile->size; ++i) {
    device.capacity[fmt::format("memorySlice{}", instance.start + i)].value = Quantity(1);
  }
  return device;
}

void addPartitionableCard(const Model& model, std::int64_t index, kube::SliceContent& pool) {
  const std::span<const MigProfile> profiles = migProfilesOf(model.name);
  // The totals are those of the largest profile, not of the card.
  pool.counterSets.push_back(countersOf({&profiles.back(), 0}, index));
  std::vector<Device> devices;
  // An Ampere card needs a reset to leave MIG mode, so it is never offered whole.
  if (model.family != "ampere") {
    Device& whole = devices.emplace_back(wholeCard(model, index));
    for (const Figure& figure : figuresOf(profiles.back()))
      whole.capacity[figure.capacity].value = figure.amount;
    whole.consumes = {pool.counterSets.back()};
  }
  for (const MigProfile& profile : profiles) {
    for (const int start : profile.starts) {
      devices.push_back(migDevice(model, index, {&profile, start}));
      devices.back().consumes = {countersOf({&profile, start}, index)};
    }
  }
  std::ranges::sort(devices, {}, &Device::name);
  std::ranges::move(devices, std::back_inserter(pool.devices));
}

/// The figures are those of the MI300X, the catalog's one AMD card.
Device amdCard(const Model& model, std::int64_t index) {
  std::string product = model.product;
  std::ranges::replace(product, ' ', '_');
  return {fmt::format("gpu-{}", index),
          {{"type", {Type::kString, "amdgpu"}},
           {"productName", {Type::kString, product}},
           {"resource.kubernetes.io/pciBusID", {Type::kString, pciBusId(index)}}},
          {{"memory", {mebibytes(model.memoryMib)}},
           {"computeUnits", {Quantity(304)}},
           {"simdUnits", {Quantity(1216)}}}};
}

BuiltInClass makeClass(const char* name, const char* driver, std::string_view type,
                       std::string_view condition = "", const char* extendedResource = "") {
  const auto made = std::make_shared<kube::DeviceClass>();
  made->meta.name = name;
  std::string expression = fmt::format("device.driver == '{}'", driver);
  if (!type.empty())
    expression += fmt::format(" && device.attributes['{}'].type == '{}'", driver, type);
  if (!condition.empty())
    expression += fmt::format(" && device.attributes['{}'].{}", driver, condition);
  made->selectors = {{expression, fmt::format("DeviceClass {}", name)}};
  made->extendedResourceName = extendedResource;
  return {driver, made};
}

}  // namespace

std::string_view draDriverOf(Vendor vendor) {
  if (vendor == Vendor::kNvidia) return kNvidiaDriver;
  return vendor == Vendor::kAmd ? kAmdDriver : "";
}

kube::SliceContent draDevicesOf(const Cards& cards) {
  kube::SliceContent pool;
  for (std::int64_t index = 0; index < cards.count; ++index) {
    if (cards.model.vendor == Vendor::kAmd) {
      pool.devices.push_back(amdCard(cards.model, index));
    } else if (cards.migStrategy == MigStrategy::kDynamic) {
      addPartitionableCard(cards.model, index, pool);
    } else if (cards.migInstances.empty()) {
      pool.devices.push_back(wholeCard(cards.model, index));
    }
    for (const MigInstance& instance : cards.migInstances) {
      pool.devices.push_back(staticInstance(cards.model, index, instance));
    }
  }
  return pool;
}

kube::SliceContent withUuidsOf(const std::string& nodeName, kube::SliceContent content) {
  constexpr std::size_t kUuidLength = 36;
  for (Device& device : content.devices) {
    for (auto& [name, attribute] : device.attributes) {
      const std::string_view id = std::string_view(name).substr(name.find('/') + 1);
      if ((id != "uuid" && id != "parentUUID") || attribute.type != Type::kString) continue;
      std::string& text = attribute.text;
      const std::optional<std::int64_t> card = cardIndexOf(device.name);
      if (card && text.starts_with("GPU-")) {
        text = cardUuid(nodeName, *card);
      } else {
        const std::size_t prefix = std::max(text.size(), kUuidLength) - kUuidLength;
        text = text.substr(0, prefix) + uuidFor(fmt::format("{}/{}", nodeName, text));
      }
    }
  }
  return content;
}

std::optional<std::int64_t> cardIndexOf(std::string_view deviceName) {
  constexpr std::string_view kPrefix = "gpu-";
  if (!deviceName.starts_with(kPrefix)) return std::nullopt;
  deviceName.remove_prefix(kPrefix.size());
  return parseInteger(deviceName.substr(0, deviceName.find("-mig-")));
}

std::string_view cardOf(const kube::Device& device) {
  const std::string_view name = device.name;
  if (cardIndexOf(name) && name.find("-mig-") != std::string_view::npos)
    return name.substr(0, name.find("-mig-"));
  if (device.consumes.empty() || device.consumes.front().name == device.name + "-counter-set")
    return name;
  return device.consumes.front().name;
}

const std::vector<BuiltInClass>& builtInClasses() {
  constexpr const char* kDomains = "compute-domain.nvidia.com";
  static const std::vector<BuiltInClass> kClasses = {
      makeClass("gpu.nvidia.com", kNvidiaDriver, "gpu", "", kube::kNvidiaGpu),
      makeClass("mig.nvidia.com", kNvidiaDriver, "mig"),
      makeClass("vfio.gpu.nvidia.com", kNvidiaDriver, "vfio"),
      makeClass("compute-domain-daemon.nvidia.com", kDomains, "daemon"),
      makeClass("compute-domain-default-channel.nvidia.com", kDomains, "channel", "id == 0"),
      makeClass("gpu.amd.com", kAmdDriver, ""),
  };
  return kClasses;
}

}  // namespace gpuscale::gpu
