#include "gpu/mig.h"

#include <algorithm>
#include <array>
#include <functional>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale::gpu {
namespace {

using Column = std::array<int, 7>;

/// The figures of a card with eight memory slices, in the order 1g, 1g+me, 1g with two slices, 2g,
/// 3g, 4g and 7g. They shift a little between driver versions.
struct Figures {
  Column gigabytes;  // As the names have them.
  Column memoryMib;
  Column multiprocessors;
  Column copyEngines;
  Column decoders;
  Column jpegEngines;
};

std::vector<MigProfile> withEightSlices(const Figures& figures) {
  // Nothing starts at slice 7, so seven small instances strand it.
  const std::vector<int> anywhere = {0, 1, 2, 3, 4, 5, 6};
  std::vector<MigProfile> profiles = {
      {"1g", 19, anywhere, 1},  {"1g", 20, anywhere, 1}, {"1g", 15, {0, 2, 4, 6}, 2},
      {"2g", 14, {0, 2, 4}, 2}, {"3g", 9, {0, 4}, 4},    {"4g", 5, {0}, 4},
      {"7g", 0, {0}, 8}};
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    MigProfile& profile = profiles[i];
    const bool hasMedia = profile.id == 20;
    profile.name += fmt::format(".{}gb{}", figures.gigabytes.at(i), hasMedia ? "+me" : "");
    profile.memoryMib = figures.memoryMib.at(i);
    profile.multiprocessors = figures.multiprocessors.at(i);
    profile.copyEngines = figures.copyEngines.at(i);
    profile.decoders = figures.decoders.at(i);
    profile.jpegEngines = figures.jpegEngines.at(i);
    profile.ofaEngines = hasMedia || profile.id == 0 ? 1 : 0;
  }
  return profiles;
}

std::map<std::string_view, std::vector<MigProfile>> allProfiles() {
  const auto ampere = [](const Column& gigabytes, const Column& memoryMib) {
    return withEightSlices({gigabytes,
                            memoryMib,
                            {14, 14, 14, 28, 42, 56, 98},
                            {1, 1, 1, 2, 3, 4, 7},
                            {0, 1, 1, 1, 2, 2, 5},
                            {0, 1, 0, 0, 0, 0, 1}});
  };
  const Column perSlice = {1, 1, 1, 2, 3, 4, 7};
  const auto hopper = [&](const Column& gigabytes, const Column& memoryMib) {
    return withEightSlices({gigabytes,
                            memoryMib,
                            {16, 16, 26, 32, 60, 64, 132},
                            {1, 1, 1, 2, 3, 4, 8},
                            perSlice,
                            perSlice});
  };
  return {
      {"A30",
       {{"1g.6gb", 14, {0, 1, 2, 3}, 1, 5952, 14, 1, 1, 0, 0},
        {"1g.6gb+me", 21, {0, 1, 2, 3}, 1, 5952, 14, 1, 1, 1, 1},
        {"2g.12gb", 5, {0, 2}, 2, 11968, 28, 2, 2, 0, 0},
        {"2g.12gb+me", 6, {0, 2}, 2, 11968, 28, 2, 2, 1, 1},
        {"4g.24gb", 0, {0}, 4, 24000, 56, 4, 4, 1, 1}}},
      {"A100-40GB",
       ampere({5, 5, 10, 10, 20, 20, 40}, {4864, 4864, 9856, 9856, 19968, 19968, 40192})},
      {"A100-80GB",
       ampere({10, 10, 20, 20, 40, 40, 80}, {9728, 9728, 19968, 19968, 40192, 40192, 80896})},
      {"H100-80GB",
       hopper({10, 10, 20, 20, 40, 40, 80}, {9984, 9984, 20096, 20096, 40320, 40448, 81152})},
      {"H200",
       hopper({18, 18, 35, 35, 71, 71, 141}, {16384, 16384, 33024, 33024, 71168, 71168, 143360})},
      // The figures of its three largest profiles are estimates.
      {"B200", withEightSlices({{23, 23, 45, 45, 90, 90, 180},
                                {20992, 20992, 45312, 45312, 91136, 91136, 182784},
                                {18, 18, 30, 36, 72, 72, 148},
                                {2, 2, 2, 4, 6, 8, 16},
                                perSlice,
                                perSlice})},
  };
}

/// `taken` has a bit for each memory slice.
bool place(std::span<MigInstance> instances, unsigned taken) {
  if (instances.empty()) return true;
  MigInstance& next = instances.front();
  return std::ranges::any_of(next.profile->starts, [&](int start) {
    const unsigned slices = ((1U << next.profile->size) - 1) << start;
    next.start = start;
    return (slices & taken) == 0 && place(instances.subspan(1), taken | slices);
  });
}

}  // namespace

std::string MigProfile::labelName() const {
  std::string text = name;
  std::ranges::replace(text, '+', '.');
  return text;
}

std::span<const MigProfile> migProfilesOf(std::string_view modelName) {
  static const auto kProfiles = allProfiles();
  const auto found = kProfiles.find(modelName);
  return found == kProfiles.end() ? std::span<const MigProfile>() : found->second;
}

const MigProfile* findMigProfile(std::span<const MigProfile> profiles, std::string_view name) {
  const std::string wanted = toLower(trim(name));
  const auto found = std::ranges::find_if(profiles, [&](const MigProfile& profile) {
    return profile.name == wanted || profile.labelName() == wanted;
  });
  return found == profiles.end() ? nullptr : &*found;
}

std::vector<MigInstance> layOutMig(std::span<const MigProfile> profiles,
                                   std::vector<const MigProfile*> wanted) {
  const auto checkTotal = [&](const auto& amountOf, std::string_view what) {
    int total = 0;
    for (const MigProfile* profile : wanted) total += std::invoke(amountOf, *profile);
    const int available = std::invoke(amountOf, profiles.back());
    if (total <= available) return;
    throw InputError(
        fmt::format("these instances need {} {}, and a card has {}", total, what, available));
  };
  checkTotal(&MigProfile::computeSlices, "compute slices");
  checkTotal(&MigProfile::size, "memory slices");
  checkTotal(&MigProfile::ofaEngines, "sets of media engines (+me)");

  std::ranges::sort(wanted, std::greater());  // The largest first, whatever order they came in.
  std::vector<MigInstance> instances;
  instances.reserve(wanted.size());
  for (const MigProfile* profile : wanted) instances.push_back({profile});
  if (!place(instances, 0)) {
    throw InputError(
        "these instances would overlap on a card, wherever their profiles let them start");
  }
  std::ranges::sort(instances, {}, &MigInstance::start);
  return instances;
}

}  // namespace gpuscale::gpu
