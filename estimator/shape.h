#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "estimator/topology/ties.h"
#include "kube/pod.h"

namespace gpuscale::gpu {
struct CardAsk;
}  // namespace gpuscale::gpu

/// What fits where, and what to buy. Nothing here does I/O or reads a clock.
namespace gpuscale::estimator {

/// A resource's place in Amounts.
using ResourceId = std::uint32_t;
inline constexpr ResourceId kCpuId = 0;
inline constexpr ResourceId kMemoryId = 1;
inline constexpr ResourceId kPodsId = 2;

/// An integer for each resource: millicores of cpu, whole units of the rest.
class Amounts {
 public:
  /// Zero for a resource that was never set.
  [[nodiscard]] std::int64_t operator[](ResourceId id) const {
    return id < values_.size() ? values_[id] : 0;
  }

  /// Adds `amount * times`. It wraps rather than overflow, so a subtraction always undoes it.
  void add(ResourceId id, std::int64_t amount, std::int64_t times = 1) {
    if (id >= values_.size()) values_.resize(id + 1);
    values_[id] = static_cast<std::int64_t>(
        static_cast<std::uint64_t>(values_[id]) +
        (static_cast<std::uint64_t>(amount) * static_cast<std::uint64_t>(times)));
  }

  bool operator==(const Amounts&) const = default;
  [[nodiscard]] ResourceId size() const { return static_cast<ResourceId>(values_.size()); }

 private:
  absl::InlinedVector<std::int64_t, 8> values_;
};

/// Numbers resources as they turn up. No resource is special beyond the three fixed ids.
class ResourceTable {
 public:
  ResourceTable();

  ResourceId idOf(std::string_view name);
  [[nodiscard]] const std::string& nameOf(ResourceId id) const { return names_[id]; }
  Amounts amountsOf(const kube::ResourceList& resources);

 private:
  std::vector<std::string> names_;
  std::map<std::string, ResourceId, std::less<>> ids_;
};

struct Request {
  ResourceId resource;
  std::int64_t amount;
};

struct ExtendedResource {
  ResourceId id;
  std::string name;
};

struct ClaimKind;

/// One entry of a pod's `resourceClaims`, with what it asks for.
struct ClaimNeed {
  std::string name;
  const ClaimKind* kind = nullptr;
  std::optional<kube::Key> shared;  ///< The ResourceClaim, if it is not the pod's own.
};

/// The reason for pods that share a claim whose `node` can take no more of them.
std::string describeFullHome(const ClaimNeed& need, std::string_view node);

struct ClaimNeeds {
  std::vector<ClaimNeed> claims;
  std::string key;      ///< The content as text.
  std::string missing;  ///< Names a claim or a template that is not there, if one is not.
};

/// What a pod's spec does not tell by itself.
struct Extras {
  ClaimNeeds claims;
  Ties ties;
  std::vector<VolumeNeed> volumes;
  std::shared_ptr<const gpu::CardAsk> cards;
};

/// Everything about a pod that decides where it can go. Pods that agree in it share one Shape.
struct Shape {
  std::uint64_t id = 0;  ///< Rises in the order of first sight.
  std::string key;       ///< The content as text: an order that does not depend on the input's.

  std::vector<Request> requests;  ///< The positive ones, and always one of `pods`.
  bool hasClaims = false;         ///< It has `claims`, or a `missingClaim`.
  bool sharesClaims = false;      ///< Then all its pods must go where that claim's devices are.
  std::vector<ExtendedResource> extended;  ///< The requests that a DeviceClass could serve.
  std::vector<ClaimNeed> claims;
  std::string missingClaim;
  std::shared_ptr<const gpu::CardAsk> cards;  ///< Of Volcano's. Null if it asks for none.
  Ties ties;
  std::vector<VolumeNeed> volumes;
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  /// As kube-scheduler scores: a container that asks for none counts 100m and 200Mi.
  std::int64_t scoredCpu = 0;
  std::int64_t scoredMemory = 0;
  bool wantsGpu = false;          ///< One that cluster-autoscaler knows as a GPU.
  bool wantsSharedCards = false;  ///< By its resources. `cards` is set only with the Extras.
  std::int32_t priority = 0;

  kube::PodSpecPtr spec;  ///< Of one of its pods, for tolerations, selector and affinity.
  std::shared_ptr<const Shape> plain;  ///< The same without Extras, if it has any.
  /// The same with its `cards` left to the node's sums, as cluster-autoscaler sees it. Else null.
  std::shared_ptr<const Shape> withoutCards;

  /// Its place bears on that of other pods by more than the room that it takes, or theirs on its.
  [[nodiscard]] bool isTied() const { return sharesClaims || !ties.empty(); }
};

using ShapePtr = std::shared_ptr<const Shape>;

/// Gives equal pods the same Shape for as long as anything holds that Shape.
class ShapeTable {
 public:
  /// Without its Extras, which only a Snapshot can look up.
  ShapePtr shapeOf(const kube::PodSpecPtr& spec);
  ShapePtr shapeOf(const kube::PodSpecPtr& spec, Extras extras);

  ResourceTable& resources() { return resources_; }
  [[nodiscard]] const ResourceTable& resources() const { return resources_; }

 private:
  struct Seen {
    std::weak_ptr<const kube::PodSpec> spec;
    std::weak_ptr<const Shape> shape;
  };

  template <typename Make>
  ShapePtr intern(const std::string& key, const Make& make);
  void forgetTheDead();

  ResourceTable resources_;
  std::unordered_map<std::string, std::weak_ptr<const Shape>> byKey_;
  std::unordered_map<const kube::PodSpec*, Seen> bySpec_;
  std::size_t sweepAt_ = 1024;
  std::uint64_t nextId_ = 0;
};

/// A number of pods of one shape that want a place.
struct Demand {
  ShapePtr shape;
  std::int64_t count = 0;
  kube::PodPtr sample;   ///< One of them. An estimate may leave it null.
  std::string obstacle;  ///< Why no new node can take them, whatever it is like, if none can.
};

}  // namespace gpuscale::estimator
