#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/cards.h"
#include "gpu/node_devices.h"
#include "kube/devices/claim.h"
#include "kube/node.h"
#include "kube/selector.h"
#include "kwok/fake_node.h"
#include "provider/faults/fault.h"

/// Node groups: what they are, the life of their instances, and their gRPC service.
namespace gpuscale::provider {

/// On each node of a group. As a label it would keep cluster-autoscaler from seeing that two groups
/// are alike.
inline constexpr const char* kGroupAnnotation = "gpuscale/node-group";

inline constexpr std::int64_t kMaxGroupSize = 1'000'000;

/// The autoscaler settings that one group replaces.
struct AutoscalingOverrides {
  std::optional<double> scaleDownUtilizationThreshold;
  std::optional<double> scaleDownGpuUtilizationThreshold;
  std::optional<Duration> scaleDownUnneededTime;
  std::optional<Duration> scaleDownUnreadyTime;
  std::optional<Duration> maxNodeProvisionTime;
  std::optional<bool> zeroOrMaxNodeScaling;
  std::optional<bool> ignoreDaemonSetsUtilization;

  bool operator==(const AutoscalingOverrides&) const = default;
};

struct Boot {
  Duration delay{};     ///< From the request until the Node appears, Ready.
  Duration gpuDelay{};  ///< From then until it has its extended resources and its slices.
};

struct NodeGroup {
  std::string name;
  std::int64_t minSize = 0;
  std::int64_t maxSize = 0;
  std::int64_t initialSize = 0;
  std::optional<double> pricePerHour;
  kube::Node hardware;  ///< What its nodes have in common: resources, labels, annotations, taints.
  std::optional<gpu::Cards> cards;            ///< Its `gpu`, if it has one.
  std::vector<gpu::DevicePool> pools;         ///< Its DRA devices.
  std::vector<kube::DeviceClassPtr> classes;  ///< Those of its `template`.
  Boot boot;
  AutoscalingOverrides autoscaling;
  std::vector<Fault> faults;
  std::optional<kube::Selector> match;  ///< Claims the nodes of a dump.

  /// The node of instance `number`, once it has booted.
  [[nodiscard]] std::shared_ptr<kube::Node> makeNode(std::int64_t number,
                                                     const kwok::NodeStyle& style, Time now) const;

  /// The same for no instance in particular. It has no providerID.
  [[nodiscard]] std::shared_ptr<kube::Node> makeTemplate(const kwok::NodeStyle& style) const;

  /// Its pools in slices. Throws InputError if `version` would not take them.
  [[nodiscard]] gpu::NodeDevices makeDevices(kube::Version version,
                                             gpu::NodeDevices::Uuids uuids) const;

  [[nodiscard]] std::string nodeName(std::int64_t number) const;
  [[nodiscard]] std::string providerId(std::int64_t number) const;
};

/// A node-group file.
struct NodeGroups {
  bool kwokTaint = true;
  std::string gpuLabel = "gpuscale/accelerator";
  std::vector<std::string> accelerators;  ///< More resources and DRA drivers to treat as GPUs.
  std::vector<NodeGroup> groups;

  /// Null if there is none.
  [[nodiscard]] const NodeGroup* find(std::string_view name) const;

  /// The group of a node from a dump: by its annotation, or else the first whose `match` it meets.
  [[nodiscard]] const NodeGroup* claimantOf(const kube::Node& node) const;

  /// Throws InputError, with a suggestion, if there is none.
  [[nodiscard]] const NodeGroup& named(std::string_view name) const;

  [[nodiscard]] bool hasDraDevices() const;

  /// True if cluster-autoscaler sees a new node of `group` as unready until its devices appear. It
  /// waits for DRA devices, and for the GPUs of a node that has the `gpuLabel`.
  [[nodiscard]] bool isSeenToStart(const NodeGroup& group) const;

  /// The physical cards of one of the group's nodes.
  [[nodiscard]] std::int64_t cardsOf(const NodeGroup& group) const;

  /// The classes of the groups' templates, and those that come with the drivers of their devices.
  [[nodiscard]] std::vector<kube::DeviceClassPtr> deviceClasses() const;
};

/// The parts of `gpuscale://<group>/<group>-<number>`. `group` points into the text.
struct InstanceId {
  std::string_view group;
  std::int64_t number = 0;
};

std::optional<InstanceId> parseProviderId(std::string_view providerId);

}  // namespace gpuscale::provider
