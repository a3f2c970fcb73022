#pragma once

#include <string>

#include "base/document/field.h"
#include "scheduler/profile.h"

namespace gpuscale::scheduler {

/// The scheduler `name` as a KubeSchedulerConfiguration or Volcano's config describes it, bare or
/// in a ConfigMap. What is not modelled gets a warning. Throws InputError.
Profile decodeProfile(const Field& root, const std::string& name, Warnings& warnings);

/// Warns of what the scheduler of such pods would not do as their author may expect. `where` names
/// them.
void checkPods(const Profiles& profiles, const kube::PodSpec& spec,
               const kube::StringMap& annotations, const std::string& where, Warnings& warnings);

}  // namespace gpuscale::scheduler
