#pragma once

#include <string>

#include "kube/manifests.h"
#include "kube/node.h"
#include "kube/pod.h"

/// Small manifests. Each is one YAML document that starts with "---", so they join with `+`. All
/// arguments are flow YAML without its outer braces: "cpu: 1, nvidia.com/gpu: 2".
namespace gpuscale::test {

/// Extra fields for the three places of a manifest.
struct With {
  std::string spec;      ///< Of the pod.
  std::string metadata;  ///< Of the pod.
  std::string workload;  ///< Of the workload's spec.
};

std::string pod(const std::string& name, const std::string& limits, const With& with = {});

/// A pod on `node` that the ReplicaSet "web" controls.
std::string replica(const std::string& name, const std::string& node, const std::string& limits,
                    const With& with = {});

/// Its pods have the label app=<name>. `count` is its replicas, or a Job's parallelism.
std::string workload(const std::string& kind, const std::string& name, int count,
                     const std::string& limits, const With& with = {});

std::string node(const std::string& name, const std::string& allocatable, const With& with = {});

/// A PersistentVolumeClaim, bound to a volume that only nodes with this label can reach.
std::string zonalVolume(const std::string& claim, const std::string& key, const std::string& value);

/// Covers the pods with the label app=<app>.
std::string budget(const std::string& app, const std::string& bound);

inline constexpr const char* kGpuNode = "cpu: 8, memory: 32Gi, pods: 110, nvidia.com/gpu: 4";
inline constexpr const char* kOneGpu = "nvidia.com/gpu: 1";
inline constexpr const char* kToleratesKwok =
    "tolerations: [{key: kwok.x-k8s.io/node, operator: Exists}]";

kube::Manifests objectsOf(const std::string& yaml);

/// The first object of `yaml`.
template <typename T>
std::shared_ptr<T> parse(const std::string& yaml) {
  return std::static_pointer_cast<T>(objectsOf(yaml).at(0));
}

}  // namespace gpuscale::test
