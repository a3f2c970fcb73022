#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "gpu/node_devices.h"
#include "kube/node.h"
#include "kwok/cluster/reconciler.h"

namespace gpuscale::kwok {

/// The stand-in for DRA drivers. It keeps the ResourceSlices of fake nodes in the cluster, makes
/// again those that someone deletes, and takes them away with their node.
class SlicePublisher {
 public:
  /// Hears of each node whose slices are found to be complete.
  using Listener = std::function<void(const kube::Node&)>;

  SlicePublisher(Clock& clock, Cluster& cluster, Listener listener);

  /// Call it once the cluster's watches are in sync. Before that, any slice may seem an orphan.
  void start();

  /// Gives a node that exists these devices, for as long as it does. A node that has all of another
  /// set of slices of that generation, from before a restart, keeps those.
  void publish(const std::string& nodeName, const std::shared_ptr<const gpu::NodeDevices>& devices);

  /// True once the watch has shown all of the node's slices.
  [[nodiscard]] bool isPublished(const kube::Node& node) const;

  /// Finds out, by a dry run, whether the cluster would store these devices as they are. If not, it
  /// fails with kInvalid and says why: a feature gate that is off, for one.
  void tryOut(const gpu::NodeDevices& devices, const Done& done);

 private:
  void onSlice(const kube::SlicePtr& before, const kube::SlicePtr& after);
  void step(const std::string& nodeName, const Done& done);
  [[nodiscard]] std::vector<kube::SlicePtr> slicesOf(const std::string& nodeName) const;
  void removeAll(const std::vector<kube::SlicePtr>& slices, const Done& done);
  void complete(const kube::Node& node, const gpu::NodeDevices& devices, const Done& done);
  void create(const std::shared_ptr<kube::ResourceSlice>& slice, const Done& done);

  Clock* clock_;
  Cluster* cluster_;
  Listener listener_;
  bool isStarted_ = false;
  std::map<std::string, std::shared_ptr<const gpu::NodeDevices>> wanted_;
  std::map<std::string, std::map<std::string, kube::SlicePtr>> seen_;  // By node, and by name.
  // The slices that were made and are not seen yet, each with the end of the wait for it.
  std::map<std::string, Time> awaited_;
  Reconciler<std::string> nodes_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
