#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kube/object.h"
#include "kube/selector.h"

// Storage, as far as it holds pods to nodes.
namespace gpuscale::kube {

inline constexpr std::array kStorageKinds = {Kind::kPersistentVolume, Kind::kPersistentVolumeClaim,
                                             Kind::kStorageClass};

struct PersistentVolume : Object {
  PersistentVolume() : Object(Kind::kPersistentVolume) {}

  std::vector<NodeSelectorTerm> nodes;  ///< Any one must match. Empty asks nothing.
  Key claim;                            ///< The one that it is bound to or kept for, if any.
};

struct PersistentVolumeClaim : Object {
  PersistentVolumeClaim() : Object(Kind::kPersistentVolumeClaim) {}

  std::string volumeName;                   ///< Empty until it is bound.
  std::optional<std::string> storageClass;  ///< Empty is the default.
  bool isForManyNodes = false;              ///< By its access modes. Such storage is not zonal.
};

struct StorageClass : Object {
  StorageClass() : Object(Kind::kStorageClass) {}

  std::vector<NodeSelectorTerm> allowedTopologies;

  [[nodiscard]] bool isDefault() const {
    return meta.annotations.get("storageclass.kubernetes.io/is-default-class") == "true";
  }
};

}  // namespace gpuscale::kube
