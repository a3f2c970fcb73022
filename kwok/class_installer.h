#pragma once

#include <map>
#include <string>
#include <vector>

#include "kube/devices/claim.h"
#include "kwok/cluster/reconciler.h"

namespace gpuscale::kwok {

/// Creates those of some DeviceClasses that the cluster lacks, now or later, as installing their
/// driver would. It never changes or deletes a class.
class ClassInstaller {
 public:
  ClassInstaller(Clock& clock, Cluster& cluster, const std::vector<kube::DeviceClassPtr>& classes);

  /// Call it once the cluster's watches are in sync.
  void start();

 private:
  void step(const std::string& name, const Done& done);

  Cluster* cluster_;
  std::map<std::string, kube::DeviceClassPtr> classes_;
  Reconciler<std::string> names_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
