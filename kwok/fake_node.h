#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "gpu/node_devices.h"
#include "kube/manifests.h"
#include "kube/node.h"
#include "kube/version.h"

namespace gpuscale::kwok {

inline constexpr const char* kFakeLabel = "gpuscale/fake";
inline constexpr std::string_view kProviderIdScheme = "gpuscale://";

/// The key of kwok's taint, and of the annotation that hands a node to a kwok controller.
inline constexpr const char* kKwokKey = "kwok.x-k8s.io/node";

/// On a node with DRA devices until its slices are there. cluster-autoscaler counts a node with
/// such a taint as on its way, and takes no template from it.
inline constexpr const char* kDevicesPendingTaint =
    "startup-taint.cluster-autoscaler.kubernetes.io/gpuscale-devices";

/// On a node that the built-in kubelet is not to make Ready.
inline constexpr const char* kNeverReadyAnnotation = "gpuscale/never-ready";

/// On a node of which a card has failed: that card's index.
inline constexpr const char* kFailedCardAnnotation = "gpuscale/failed-gpu";

enum class KubeletMode : std::uint8_t {
  kBuiltin,  ///< gpuscale keeps nodes Ready and runs their pods.
  kKwok,     ///< A kwok controller does.
};

/// How nodes are to be made in one cluster.
struct NodeStyle {
  bool kwokTaint = true;
  KubeletMode kubelet = KubeletMode::kBuiltin;
  kube::Version kubeVersion;
  gpu::NodeDevices::Uuids uuids = gpu::NodeDevices::Uuids::kUnique;
};

/// Gives hardware what every fake node has unless it says otherwise: room for 110 pods, 1Ti of
/// ephemeral storage, the labels for os and arch, and the fake label.
void addNodeDefaults(kube::Node& hardware);

/// Leaves room for the number in a label of 63 characters.
inline constexpr std::size_t kLongestNamePrefix = 52;

/// Throws InputError, which starts with `where`, unless `<prefix>-<number>` can name a node.
void checkNamePrefix(const std::string& prefix, const std::string& where);

/// The one function that makes a fake node, be it a template, a live node or a simulated one.
/// `hardware` gives its resources, labels, annotations and taints.
std::shared_ptr<kube::Node> makeFakeNode(const kube::Node& hardware, const std::string& name,
                                         std::string providerId, const NodeStyle& style, Time now);

/// Takes kwok's taint off the nodes among `objects`, to judge them as production would.
void removeKwokTaint(kube::Manifests& objects);

/// True for a node that gpuscale made. It changes no other, unless that opts in to the GpuOperator.
bool isFake(const kube::Node& node);

}  // namespace gpuscale::kwok
