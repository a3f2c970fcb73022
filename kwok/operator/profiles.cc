#include "kwok/operator/profiles.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/names.h"

namespace gpuscale::kwok {
namespace {

struct BuiltInProfile {
  std::string_view name;
  const char* product;
  std::int64_t memoryGib;
  std::int64_t count;
  const char* driverVersion;
  const char* cudaVersion;
};

/// Those that fake-gpu-operator's chart installs. Their memory is nominal, unlike the catalog's.
constexpr auto kBuiltInProfiles = std::to_array<BuiltInProfile>({
    {"a100", "NVIDIA A100-SXM4-40GB", 40, 8, "550.163.01", "12.4"},
    {"b200", "NVIDIA B200", 192, 8, "560.35.03", "12.6"},
    {"gb200", "NVIDIA GB200 NVL", 192, 8, "560.35.03", "12.6"},
    {"gb300", "NVIDIA GB300 NVL", 288, 8, "570.124.06", "12.8"},
    {"h100", "NVIDIA H100 80GB HBM3", 80, 8, "550.163.01", "12.4"},
    {"l40s", "NVIDIA L40S", 48, 8, "550.163.01", "12.4"},
    {"t4", "NVIDIA T4", 16, 4, "550.163.01", "12.4"},
});

/// A profile describes a card down to its fans, so what is not used is named in one line.
void warnOfUnused(const Field& profile) {
  std::vector<std::string> unused;
  const auto collect = [&](const Field& map, const std::string& path, Field::Keys used) {
    for (const auto& [key, value] : map.entries()) {
      if (std::ranges::find(used, key) == used.end()) unused.push_back(path + printable(key));
    }
  };
  const Field card = profile["device_defaults"];
  collect(profile, "", {"version", "system", "device_defaults", "device_count", "devices"});
  collect(profile["system"], "system.", {"driver_version", "cuda_version"});
  collect(card, "device_defaults.", {"name", "memory"});
  collect(card["memory"], "device_defaults.memory.", {"total_bytes"});
  if (std::ranges::any_of(profile["devices"].items(), &Field::hasContent)) {
    unused.emplace_back("all of devices but their number");
  }
  if (!unused.empty()) profile.warn(fmt::format("these are ignored: {}", fmt::join(unused, ", ")));
}

/// Profiles and overrides have one form. What `field` leaves out stays as it is in `shape`.
void layOver(const Field& field, NodeTopology& shape) {
  constexpr std::int64_t kMib = std::int64_t{1} << 20U;
  warnOfUnused(field);
  const Field card = field["device_defaults"];
  if (card["name"].hasContent()) shape.product = card["name"].string();
  if (const Field bytes = card["memory"]["total_bytes"]) {
    // Helm writes large numbers with an exponent.
    shape.memoryMib =
        static_cast<std::int64_t>(bytes.number(kMib, kMaxCardMemoryMib * kMib)) / kMib;
  }
  if (const Field devices = field["devices"]) {
    shape.count = std::ssize(devices.items());
    if (shape.count > kMaxCardsPerNode) {
      devices.fail(fmt::format("expected at most {} cards", kMaxCardsPerNode));
    }
  }
  const std::int64_t count = field["device_count"].integerOr(0, 0, kMaxCardsPerNode);
  if (count > 0) shape.count = count;
  const Field system = field["system"];
  if (auto version = decodeDottedVersion(system["driver_version"])) shape.driverVersion = version;
  if (auto version = decodeDottedVersion(system["cuda_version"])) shape.cudaVersion = version;
}

NodeTopology findProfile(const Field& field, const ProfileSource& profiles) {
  const std::string name = field.string();
  if (const std::optional<Document> document = profiles(name)) {
    NodeTopology shape;
    layOver(Field(*document), shape);
    return shape;
  }
  std::vector<std::string_view> names;
  for (const BuiltInProfile& profile : kBuiltInProfiles) {
    names.push_back(profile.name);
    if (profile.name != name) continue;
    return {.product = profile.product,
            .memoryMib = profile.memoryGib * 1024,
            .count = profile.count,
            .driverVersion = profile.driverVersion,
            .cudaVersion = profile.cudaVersion};
  }
  field.fail(fmt::format("there is no ConfigMap {} and no such built-in profile; {}",
                         quote("gpu-profile-" + name), suggest(name, names)));
}

}  // namespace

NodeTopology decodeProfiledGpu(const Field& field, const ProfileSource& profiles) {
  field.warnOfKeysOtherThan({"backend", "profile", "overrides"});
  if (field["backend"].oneOf({"", "fake", "mock"}) == "mock") {
    field["backend"].warn("the backend mock is served as fake: containers get no NVML library");
  }
  NodeTopology shape;
  if (field["profile"].hasContent()) shape = findProfile(field["profile"], profiles);
  layOver(field["overrides"], shape);
  return shape;
}

std::optional<std::string> decodeDottedVersion(const Field& field) {
  if (!field.hasContent()) return std::nullopt;
  std::string text = field.string();
  const std::size_t numbers = split(text, '.').size();
  if (text.find_first_not_of("0123456789.") != std::string::npos || !kube::isLabelValue(text) ||
      numbers < 2 || numbers > 3) {
    field.failExpecting("a version such as 12.4 or 550.163.01");
  }
  return text;
}

}  // namespace gpuscale::kwok
