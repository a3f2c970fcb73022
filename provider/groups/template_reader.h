#pragma once

#include <vector>

#include "base/document/field.h"
#include "gpu/node_devices.h"
#include "kube/devices/claim.h"
#include "kube/node.h"

namespace gpuscale::provider {

/// What a dump says of one kind of node.
struct Template {
  kube::Node node;  ///< Empty if the dump holds only slices.
  std::vector<gpu::DevicePool> pools;
  std::vector<kube::DeviceClassPtr> classes;
};

/// Reads the objects that a group's `template` lists, or the file that it names, and leaves out the
/// live state of its node. Throws InputError.
Template readTemplate(const Field& field, Warnings& warnings);

/// One node's pool, for any node. Throws InputError if it is incomplete or not valid.
gpu::DevicePool toDevicePool(const kube::CurrentPool& pool);

/// True if it tells of one node's condition, and is no part of its kind.
bool isLiveState(const kube::Taint& taint);

/// cluster-autoscaler takes such a taint off its templates.
bool isStartupOrStatusTaint(const kube::Taint& taint);

}  // namespace gpuscale::provider
