#pragma once

#include <string>

// Small DRA manifests, in the manner of manifests.h.
namespace gpuscale::test {

/// The inside of a request's `exactly`, for a MIG profile.
std::string mig(const std::string& profile);
/// The same for a whole NVIDIA card.
inline constexpr const char* kWholeCard = "deviceClassName: gpu.nvidia.com";

/// The inside of `spec.devices`, with one request.
std::string exactly(const std::string& request);

std::string claim(const std::string& name, const std::string& devices,
                  const std::string& status = "");
std::string claimTemplate(const std::string& name, const std::string& devices);
/// A claim of that name which holds one of NVIDIA's devices on `node`.
std::string heldClaim(const std::string& name, const std::string& node, const std::string& device);

/// For a pod's spec.
std::string fromTemplate(const std::string& name);
std::string sharing(const std::string& claimName);

/// The one slice of a node's pool. `spec` has its devices and counters.
std::string slice(const std::string& node, const std::string& driver, const std::string& spec);

/// A Node of that name and its slices, as a group with this `gpu` has them.
std::string nodeWithCards(const std::string& name, const std::string& gpu, int kubeMinor = 36);

}  // namespace gpuscale::test
