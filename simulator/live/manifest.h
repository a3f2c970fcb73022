#pragma once

#include <string>

#include "kube/manifests.h"

namespace gpuscale::simulator {

/// What a live run sends for an object: its file's own `document`, under `name`, with the
/// kScenarioLabel and without the state of any other cluster.
///
/// Its pods get `annotations` and tolerate kwok's taint. They can go only to fake nodes, so that no
/// container ever starts, and therefore need no service account.
Value liveManifest(const kube::Object& object, Value document, const std::string& name,
                   const kube::StringMap::Entries& annotations);

/// The nearest name that an API server takes for a Job, with room for a suffix.
std::string nearestValidName(std::string_view name);

}  // namespace gpuscale::simulator
