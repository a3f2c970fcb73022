#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "advisor/import/proposal.h"

namespace gpuscale::advisor {

/// What can be imported, for messages.
inline constexpr std::string_view kImportedForms =
    "Nodes, ResourceSlices, a node's labels, the kwok provider's config and templates, "
    "fake-gpu-operator's topology or values, or a table with the columns cpu_milli, memory_mib "
    "and gpu";

/// What some files hold, sorted by kind.
struct Sources {
  std::vector<std::string> names;  ///< Of the files.

  std::vector<Machine> nodes;  ///< With their devices.
  std::vector<kube::DeviceClassPtr> classes;

  std::optional<Document> kwokConfig;
  std::vector<Machine> kwokTemplates;  ///< Those that came in their ConfigMap.

  std::vector<Document> topologies;                ///< Bare, or as Helm values.
  std::map<std::string, Document> nodeTopologies;  ///< By the node's name.
  std::map<std::string, Document> profiles;

  std::vector<Proposal> traced;  ///< From the node lists of traces.
};

/// Reads an object at a time. Throws InputError.
Sources readSources(std::span<const std::filesystem::path> paths, Warnings& warnings);

}  // namespace gpuscale::advisor
