#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "kube/devices/claim.h"

namespace gpuscale::estimator {

/// A cluster's DeviceClasses. Those of the drivers that gpuscale knows are there without being
/// given.
class DeviceClasses {
 public:
  DeviceClasses();

  /// `deviceClass` is null for one that is gone.
  void update(const std::string& name, kube::DeviceClassPtr deviceClass);

  /// Null if there is none.
  [[nodiscard]] const kube::DeviceClass* find(std::string_view name) const;

  /// The class whose devices can stand for an extended resource, or null.
  [[nodiscard]] const kube::DeviceClass* serving(std::string_view resource) const;

  /// Rises with each update.
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  using ByName = std::map<std::string, kube::DeviceClassPtr, std::less<>>;

  void reindex();

  ByName given_;
  ByName all_;
  ByName byResource_;
  std::uint64_t version_ = 0;
};

}  // namespace gpuscale::estimator
