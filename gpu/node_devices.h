#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kube/devices/slice.h"
#include "kube/version.h"

namespace gpuscale::gpu {

/// One driver's pool, as each node of a group has it.
struct DevicePool {
  std::string driver;
  std::string suffix;  ///< Follows the node's name in the pool's. Mostly empty.
  kube::SliceContent content;
};

/// Takes a pool's last card out, with all that can be cut from it.
void removeLastCard(kube::SliceContent& pool);

/// A group's pools, split into slices for one version of Kubernetes.
class NodeDevices {
 public:
  enum class Uuids : std::uint8_t {
    kShared,  ///< All nodes share one copy of the devices. Nothing but a real cluster can tell.
    kUnique,
  };

  /// Throws InputError for a pool that this version would not accept.
  NodeDevices(const std::vector<DevicePool>& pools, kube::Version version, Uuids uuids,
              std::int64_t generation = 1);

  [[nodiscard]] std::size_t poolCount() const { return poolCount_; }
  [[nodiscard]] std::int64_t generation() const { return generation_; }

  /// The one function that makes a fake node's slices, for a template, a live node or a simulated
  /// one. Their names sort in the order in which they are returned.
  [[nodiscard]] std::vector<std::shared_ptr<kube::ResourceSlice>> slicesFor(
      const std::string& nodeName) const;

 private:
  std::vector<kube::ResourceSlice> slices_;  // Their names and their pools' still lack the node's.
  std::size_t poolCount_;
  Uuids uuids_;
  std::int64_t generation_;
};

}  // namespace gpuscale::gpu
