#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/document/field.h"
#include "gpu/node_devices.h"
#include "kube/resources.h"
#include "kube/string_map.h"
#include "kube/taint.h"

namespace gpuscale::advisor {

using Labels = kube::StringMap::Entries;

/// One node, as far as a file describes it, without its live state.
struct Machine {
  std::string name;
  std::string location;  ///< Where it was read, for a message about it.
  kube::ResourceList capacity;
  kube::ResourceList allocatable;
  Labels labels;
  kube::StringMap annotations;  ///< They may name its group, and are not imported.
  std::vector<kube::Taint> taints;
  std::vector<gpu::DevicePool> pools;

  /// Sets both the capacity and what is allocatable.
  void offer(const std::string& resource, const kube::Quantity& amount);

  /// "" if it has no such label.
  [[nodiscard]] std::string label(std::string_view key) const;

  /// The physical cards behind its resources and devices.
  [[nodiscard]] std::int64_t cards() const;

  /// Null if no GPU driver has a pool on it.
  [[nodiscard]] const gpu::DevicePool* gpuPool() const;
};

kube::Quantity mebibytes(std::int64_t count);

/// From a Node. Warns of the live state that is left out. Throws InputError.
Machine decodeMachine(const Field& node);

/// From a node's labels alone. Those of feature discovery tell what its device plugin offers.
Machine decodeLabelledMachine(const Field& labels);

}  // namespace gpuscale::advisor
