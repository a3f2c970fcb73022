#include "kwok/class_installer.h"

#include <fmt/format.h>

namespace gpuscale::kwok {

using kube::DeviceClass;
using kube::DeviceClassPtr;
using kube::Kind;

ClassInstaller::ClassInstaller(Clock& clock, Cluster& cluster,
                               const std::vector<DeviceClassPtr>& classes)
    : cluster_(&cluster),
      names_(clock, "create a DeviceClass", std::bind_front(&ClassInstaller::step, this)) {
  for (const DeviceClassPtr& deviceClass : classes) classes_[deviceClass->meta.name] = deviceClass;
  watch<DeviceClass>(cluster, Kind::kDeviceClass, lifetime_,
                     [this](const DeviceClassPtr& before, const DeviceClassPtr& after) {
                       if (!after && classes_.contains(before->meta.name))
                         names_.mark(before->meta.name);
                     });
}

void ClassInstaller::start() {
  for (const auto& [name, deviceClass] : classes_) names_.mark(name);
}

void ClassInstaller::step(const std::string& name, const Done& done) {
  if (cluster_->cached(Kind::kDeviceClass, {"", name})) return done({});
  const auto made = kube::copyOf(*classes_.at(name));
  made->meta = {.name = name, .labels = {{"app.kubernetes.io/managed-by", "gpuscale"}}};
  cluster_->create(made, [made, done](const Status& status, const kube::ObjectPtr& stored) {
    if (status.ok() &&
        kube::as<DeviceClass>(stored)->extendedResourceName != made->extendedResourceName) {
      log::warning(
          fmt::format("the API server dropped extendedResourceName from the DeviceClass {}, as the "
                      "feature gate DRAExtendedResource is off; pods that ask for {} can't use "
                      "DRA devices",
                      made->meta.name, made->extendedResourceName));
    }
    // A cluster that is too old for DRA has been reported with the groups that need it.
    done(status.ignoringNotFound());
  });
}

}  // namespace gpuscale::kwok
