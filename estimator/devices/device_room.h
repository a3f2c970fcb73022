#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "estimator/devices/allocator.h"
#include "estimator/devices/grant.h"
#include "estimator/shape.h"

namespace gpuscale::estimator {

/// A node's DRA devices, and what is taken of them. It never changes once it is shared: taking
/// makes a new one, so a copy of a node costs nothing and an undo is an assignment.
class DeviceRoom {
 public:
  /// What stays the same while pods come and go.
  struct Hardware {
    std::shared_ptr<Matcher> matcher;
    std::shared_ptr<Matcher::Matches> matches;
    std::vector<kube::PoolId> pools;  ///< For each of the inventory's.
    Amounts allocatable;
  };

  /// A claim that a pod still needs here.
  struct Wanted {
    const ClaimNeed* need;  ///< Null for the one that stands for extended resources.
    const ClaimKind* kind;
  };

  explicit DeviceRoom(std::shared_ptr<const Hardware> hardware);

  /// Takes the devices that `claim` has on this node. For setting a new room up.
  void hold(const kube::ResourceClaim& claim);

  [[nodiscard]] const Hardware& hardware() const { return *hardware_; }
  [[nodiscard]] const Inventory& inventory() const { return hardware_->matches->inventory; }
  [[nodiscard]] const DeviceUse& use() const { return use_; }
  [[nodiscard]] std::optional<DeviceId> find(const kube::AllocatedDevice& device) const;

  /// The class whose devices stand for this resource here, as the node has none of it. Or null.
  [[nodiscard]] const kube::DeviceClass* classServing(const Shape& shape,
                                                      ResourceId resource) const;

  /// Its claims, but for shared ones that are here already.
  [[nodiscard]] std::vector<Wanted> wantedBy(const Shape& shape) const;

  /// How many pods of `shape`, up to `most`, would get their devices one after another.
  [[nodiscard]] std::int64_t capacityFor(const Shape& shape, std::int64_t most) const;

  /// The room that is left once up to `count` pods have got theirs, which are added to `grants`.
  [[nodiscard]] std::shared_ptr<const DeviceRoom> after(const Shape& shape, std::int64_t count,
                                                        Grants& grants) const;

  /// What one pod's `grants` come to for one of its claims.
  [[nodiscard]] std::vector<kube::AllocatedDevice> describe(std::span<const Grant> grants,
                                                            const ClaimNeed* need) const;

 private:
  /// What is known of one shape: that so many fit, and maybe that no more do.
  struct Answer {
    std::uint64_t shape;
    std::uint64_t classesVersion;
    std::int64_t count;
    bool isAll;
  };

  std::int64_t serve(const Shape& shape, std::int64_t count, Grants* grants);

  std::shared_ptr<const Hardware> hardware_;
  DeviceUse use_;
  std::map<kube::Key, std::int64_t> consumers_;  // For each claim that pods could share here.
  mutable std::vector<Answer> answers_;
};

}  // namespace gpuscale::estimator
