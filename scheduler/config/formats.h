#pragma once

#include <string>

#include "base/document/field.h"
#include "scheduler/profile.h"

namespace gpuscale::scheduler {

/// Keeps weighted sums of scores exact.
inline constexpr std::int64_t kMaxWeight = 1'000'000;

/// The profile called `name`, or the only one.
Profile decodeKubeConfig(const Field& root, const std::string& name);

Profile decodeVolcanoConfig(const Field& root);

}  // namespace gpuscale::scheduler
