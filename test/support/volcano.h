#pragma once

#include <string>
#include <vector>

/// Manifests of Volcano's kinds, in the manner of manifests.h.
namespace gpuscale::test {

inline constexpr const char* kByVolcano = "schedulerName: volcano";

/// An entry for volcanoJob. `more` are fields of the task.
std::string volcanoTask(const std::string& name, int replicas, const std::string& limits,
                        const std::string& more = "");

/// `more` are fields of its spec.
std::string volcanoJob(const std::string& name, const std::vector<std::string>& tasks,
                       const std::string& more = "");

std::string podGroup(const std::string& name, const std::string& spec);

/// The metadata of a pod of that PodGroup.
std::string memberOf(const std::string& group);

}  // namespace gpuscale::test
