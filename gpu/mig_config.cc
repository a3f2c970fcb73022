#include "gpu/mig_config.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale::gpu {
namespace {

/// Two 1g, one 2g and, where there is room, one 3g, each with the least memory.
std::vector<const MigProfile*> balanced(std::span<const MigProfile> profiles) {
  std::vector<const MigProfile*> wanted;
  for (const int slices : {1, 1, 2, 3}) {
    const auto found = std::ranges::find(profiles, slices, &MigProfile::computeSlices);
    if (found != profiles.end()) wanted.push_back(&*found);
  }
  return wanted;
}

}  // namespace

MigConfig migConfigOf(const Model& model, std::string_view name) {
  if (name == "all-disabled") return {};
  const std::span<const MigProfile> profiles = migProfilesOf(model.name);
  if (profiles.empty()) throw InputError(fmt::format("{} has no MIG", quote(model.product)));
  if (name == "all-enabled") return {true};
  if (name == "all-balanced") return {true, layOutMig(profiles, balanced(profiles))};

  std::vector<std::string> names = {"all-disabled", "all-enabled", "all-balanced"};
  for (const MigProfile& profile : profiles) {
    if (names.emplace_back("all-" + profile.labelName()) != name) continue;
    const std::vector wanted(maxInstancesOf(profile, profiles), &profile);
    return {true, layOutMig(profiles, wanted)};
  }
  throw InputError(
      fmt::format("{} has no such configuration; it has {}", model.name, fmt::join(names, ", ")));
}

int maxInstancesOf(const MigProfile& profile, std::span<const MigProfile> profiles) {
  if (profile.ofaEngines > 0) return 1;
  return std::min(static_cast<int>(profile.starts.size()),
                  profiles.back().computeSlices() / profile.computeSlices());
}

}  // namespace gpuscale::gpu
