#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/random.h"
#include "kube/devices/claim.h"
#include "kube/pod.h"

// Seeded random DRA problems, small enough that about half of the pods fit.
namespace gpuscale::test {

inline constexpr const char* kRandomDriver = "random.example.com";

/// The classes that random claims name.
std::vector<std::shared_ptr<kube::DeviceClass>> randomClasses();

/// One node's pool: plain, partitionable or shareable devices, each with a unique attribute `id`.
std::shared_ptr<kube::ResourceSlice> randomSlice(const std::string& nodeName, Random& random);

struct RandomPod {
  std::shared_ptr<kube::Pod> pod;
  std::vector<std::shared_ptr<kube::ResourceClaim>> claims;
};

/// A pod that can only go to the node of `slice`. It may also name `earlierClaim`, unless that is
/// empty.
RandomPod randomPod(const std::string& name, const kube::ResourceSlice& slice,
                    const std::string& earlierClaim, Random& random);

}  // namespace gpuscale::test
