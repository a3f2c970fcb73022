#include "estimator/devices/classes.h"

#include "gpu/dra_driver.h"

namespace gpuscale::estimator {

DeviceClasses::DeviceClasses() {
  reindex();
}

void DeviceClasses::update(const std::string& name, kube::DeviceClassPtr deviceClass) {
  given_.erase(name);
  if (deviceClass) given_[name] = std::move(deviceClass);
  reindex();
}

const kube::DeviceClass* DeviceClasses::find(std::string_view name) const {
  const auto found = all_.find(name);
  return found == all_.end() ? nullptr : found->second.get();
}

const kube::DeviceClass* DeviceClasses::serving(std::string_view resource) const {
  constexpr std::string_view kImplicit = "deviceclass.resource.kubernetes.io/";
  if (resource.starts_with(kImplicit)) return find(resource.substr(kImplicit.size()));
  const auto found = byResource_.find(resource);
  return found == byResource_.end() ? nullptr : found->second.get();
}

void DeviceClasses::reindex() {
  ++version_;
  all_ = given_;
  byResource_.clear();
  // Of two that claim one resource the newer wins, and then the first by name.
  for (const auto& [name, deviceClass] : given_) {
    kube::DeviceClassPtr& winner = byResource_[deviceClass->extendedResourceName];
    if (!winner || winner->meta.created < deviceClass->meta.created) winner = deviceClass;
  }
  for (const auto& [driver, deviceClass] : gpu::builtInClasses()) {
    if (!all_.emplace(deviceClass->meta.name, deviceClass).second) continue;
    byResource_.emplace(deviceClass->extendedResourceName, deviceClass);
  }
}

}  // namespace gpuscale::estimator
