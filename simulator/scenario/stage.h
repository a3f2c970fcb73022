#pragma once

#include <cstdint>
#include <string>

#include "kube/manifests.h"
#include "kube/workload.h"

namespace gpuscale::simulator {

/// Where a scenario is played: the cluster in memory, or a real one.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  /// Creates the object, or updates it as `kubectl apply` does.
  virtual void put(const kube::ObjectPtr& manifest) = 0;

  /// Creates a run of a Job or a bare Pod, whose pods get `annotations`. Returns its name, which
  /// is `name` unless that won't do.
  virtual std::string start(const kube::ObjectPtr& manifest, std::string name,
                            const kube::StringMap::Entries& annotations) = 0;

  /// False if there is no such workload.
  virtual bool scale(const kube::ObjectId& id, std::int64_t replicas) = 0;

  /// Does nothing if there is no such object.
  virtual void remove(const kube::ObjectId& id) = 0;
};

}  // namespace gpuscale::simulator
