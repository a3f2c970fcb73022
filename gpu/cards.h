#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/catalog.h"
#include "gpu/mig.h"

namespace gpuscale::gpu {

/// How a node offers its cards to pods.
enum class Exposure : std::uint8_t { kDevicePlugin, kDra, kVolcano, kVolcanoVgpu };

enum class MigStrategy : std::uint8_t {
  kNone,
  kSingle,   ///< Instances of one profile are offered as `nvidia.com/gpu`.
  kMixed,    ///< Each profile has a resource of its own.
  kDynamic,  ///< DRA only: each instance that could be cut is a device.
};

/// The cards of one node. They are all alike.
struct Cards {
  Model model;
  std::int64_t count = 0;
  Exposure exposure = Exposure::kDevicePlugin;
  std::int64_t timeSlices = 1;
  MigStrategy migStrategy = MigStrategy::kNone;
  /// On each card. With none, cards are not cut in advance.
  std::vector<MigInstance> migInstances;
};

struct DriverVersion {
  std::string major;
  std::string minor;
  std::string revision;
  std::string cudaMajor;
  std::string cudaMinor;

  /// "580.105.08".
  [[nodiscard]] std::string toString() const { return major + '.' + minor + '.' + revision; }
};

/// The NVIDIA driver that fake nodes claim to run.
DriverVersion driverFor(const Model& model);

/// A UUID that is the same for the same `name`: version 5, in the nil namespace.
std::string uuidFor(std::string_view name);

/// "GPU-" and a UUID. It is the one that fake-gpu-operator gives that card.
std::string cardUuid(std::string_view nodeName, std::int64_t index);

/// "0000:10:00.0".
std::string pciBusId(std::int64_t index);

}  // namespace gpuscale::gpu
