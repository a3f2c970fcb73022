#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <boost/container/flat_map.hpp>

#include "kube/object.h"
#include "kube/resources.h"
#include "kube/taint.h"

// The supply side of Dynamic Resource Allocation: what drivers publish.
namespace gpuscale::kube {

/// A dump may hold millions of these, of a dozen entries each. Flat, they take half the memory.
template <typename T>
using ByName = boost::container::flat_map<std::string, T, std::less<>>;

struct Attribute {
  enum class Type : std::uint8_t { kInt, kBool, kString, kVersion };

  Type type = Type::kString;
  std::string text;  ///< Canonical for an int or a bool, so equal values have equal text.

  std::strong_ordering operator<=>(const Attribute&) const = default;
};

/// How requests for a part of a shared device's capacity are rounded.
struct RequestPolicy {
  std::optional<Quantity> fallback;   ///< `default`: what a request that is silent takes.
  std::vector<Quantity> validValues;  ///< Ascending.
  std::optional<Quantity> min;        ///< With `max` and `step`, the `validRange`.
  std::optional<Quantity> max;
  std::optional<Quantity> step;

  bool operator==(const RequestPolicy&) const = default;
};

struct Capacity {
  Quantity value;
  std::shared_ptr<const RequestPolicy> policy;  ///< Mostly null.

  /// What an allocation takes that asks for `requested`, or for nothing if that is null. Empty if
  /// the policy has no amount that is large enough.
  [[nodiscard]] std::optional<Quantity> consumedBy(const Quantity* requested) const;
  /// The same for one that makes `requests`, in which this capacity has that `name`.
  [[nodiscard]] std::optional<Quantity> consumedBy(const ResourceList& requests,
                                                   std::string_view name) const;
};

/// What some hardware has, or what one of the devices that are cut from it uses of that.
struct CounterSet {
  std::string name;
  ByName<Quantity> counters;
};

struct Device {
  std::string name;
  /// A name with no domain is in that of the driver.
  ByName<Attribute> attributes;
  ByName<Capacity> capacity;
  std::vector<CounterSet> consumes;
  std::vector<Taint> taints;
  bool isShareable = false;  ///< `allowMultipleAllocations`.

  /// By its full name, `domain/id`. Null if it has none.
  [[nodiscard]] const Attribute* findAttribute(std::string_view driver,
                                               std::string_view fullName) const;
  /// The text of the attribute `id` in the driver's own domain, or "".
  [[nodiscard]] std::string_view textOf(std::string_view driver, std::string_view id) const;
};

/// The bulk of a slice, which the nodes of one group can share.
struct SliceContent {
  std::vector<Device> devices;
  std::vector<CounterSet> counterSets;
};
using SliceContentPtr = std::shared_ptr<const SliceContent>;

/// A pool is cluster-wide, so a node's own takes the node's name.
struct PoolId {
  std::string driver;
  std::string name;

  std::strong_ordering operator<=>(const PoolId&) const = default;
  [[nodiscard]] std::string toString() const { return driver + '/' + name; }
};

struct ResourceSlice : Object {
  ResourceSlice() : Object(Kind::kResourceSlice) {}

  PoolId pool;
  std::int64_t generation = 1;
  std::int64_t sliceCount = 1;  ///< Of the whole pool.
  std::string nodeName;         ///< Empty for devices that several nodes reach.
  SliceContentPtr content;      ///< Never null.
};
using SlicePtr = std::shared_ptr<const ResourceSlice>;

/// The slices of one pool that count: those of its newest generation, by name.
struct CurrentPool {
  PoolId id;
  std::vector<SlicePtr> slices;  ///< Never empty.

  [[nodiscard]] bool isComplete() const { return std::ssize(slices) == slices.front()->sliceCount; }
};

/// In the order of driver and name, which is the order in which the scheduler tries them.
std::vector<CurrentPool> poolsOf(std::span<const SlicePtr> slices);

}  // namespace gpuscale::kube
