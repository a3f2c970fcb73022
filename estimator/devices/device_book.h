#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "estimator/devices/device_room.h"

namespace gpuscale::estimator {

/// A cluster's slices, classes, claims and claim templates, whose events may come in any order.
class DeviceBook {
 public:
  /// Takes an event of one of those kinds. Returns the nodes whose devices it bears on.
  std::set<std::string> update(const kube::ObjectPtr& before, const kube::ObjectPtr& after);

  /// Rises whenever a claim or a template comes or goes.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  Matcher& matcher() { return *matcher_; }

  /// Null if there is none.
  [[nodiscard]] kube::ClaimPtr findClaim(const kube::Key& key) const;
  /// The node that has the devices of an allocated claim, if their pool is known.
  [[nodiscard]] const std::string* nodeOf(const kube::ResourceClaim& claim) const;
  [[nodiscard]] std::vector<std::string> nodesWithSlices() const;

  /// The uids of the pods whose extended resources a scheduler has served with a claim. It notes
  /// that in the pod only afterwards.
  [[nodiscard]] const std::multiset<std::string>& servedPods() const { return servedPods_; }

  ClaimNeeds needsOf(const kube::Pod& pod);

  /// The devices of a node, less those that claims hold. Null if it has no slices.
  std::shared_ptr<const DeviceRoom> roomOf(const std::string& nodeName, const Amounts& allocatable);
  /// The same for a node that does not exist.
  std::shared_ptr<const DeviceRoom> emptyRoom(std::span<const kube::SlicePtr> slices,
                                              const Amounts& allocatable);

 private:
  /// A claim or a template.
  struct Source {
    kube::ObjectPtr object;
    kube::ClaimSpecPtr spec;
    const ClaimKind* kind = nullptr;  // Found when it is first needed.
  };
  struct Host {
    std::vector<kube::SlicePtr> slices;
    std::shared_ptr<const DeviceRoom::Hardware> hardware;  // Made when it is first needed.
  };

  void updateSlice(const kube::SlicePtr& before, const kube::SlicePtr& after,
                   std::set<std::string>& nodes);
  void updateClaim(const kube::ClaimPtr& before, const kube::ClaimPtr& after,
                   std::set<std::string>& nodes);
  void noteServedPods(const kube::ResourceClaim& claim, bool isServed);
  std::shared_ptr<const DeviceRoom::Hardware> hardwareOf(std::span<const kube::SlicePtr> slices,
                                                         const Amounts& allocatable);

  std::shared_ptr<Matcher> matcher_ = std::make_shared<Matcher>();
  std::map<kube::Key, Source> claims_;
  std::map<kube::Key, Source> templates_;
  std::map<std::string, Host> hosts_;
  std::map<kube::PoolId, std::string> nodeOfPool_;
  std::map<kube::PoolId, std::set<kube::ClaimPtr>> claimsInPool_;
  std::multiset<std::string> servedPods_;
  std::uint64_t version_ = 0;
};

}  // namespace gpuscale::estimator
