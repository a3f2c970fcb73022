#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "gpu/catalog.h"
#include "gpu/mig.h"

// The configurations that NVIDIA's mig-parted comes with.
namespace gpuscale::gpu {

struct MigConfig {
  bool isEnabled = false;  ///< A card in MIG mode can't be used whole, even with no instance.
  std::vector<MigInstance> instances;  ///< On each card.
};

/// `name` is all-disabled, all-enabled, all-balanced or all-<profile>. Throws InputError, with the
/// names that there are, if this model has no such configuration.
MigConfig migConfigOf(const Model& model, std::string_view name);

/// How many instances of `profile`, which is one of `profiles`, a card has room for.
int maxInstancesOf(const MigProfile& profile, std::span<const MigProfile> profiles);

}  // namespace gpuscale::gpu
