#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/document/value.h"
#include "base/warnings.h"
#include "kube/object.h"

namespace gpuscale::kube {

/// Objects that nothing shares yet, and that may therefore still be edited.
using Manifests = std::vector<std::shared_ptr<Object>>;

/// Objects as their files have them, with the fields that are not modelled.
using Originals = std::map<ObjectPtr, Value>;

/// The manifests directly in a folder, in the order of their names; any other path stands for
/// itself. Throws InputError if a folder has none.
std::vector<std::filesystem::path> manifestFilesAt(const std::filesystem::path& path);

/// Reads what `kubectl -f` reads: files, folders and "-"; YAML or JSON; several documents; lists.
///
/// Kinds with no bearing on scheduling are passed over. Any other kind or field that is not
/// modelled gets a warning. An object replaces an earlier one of the same kind and name.
/// Each is also added to `originals`, unless that is null. Throws InputError.
Manifests readManifests(std::span<const std::filesystem::path> paths, Warnings& warnings,
                        Originals* originals = nullptr);

/// The same for text in memory.
Manifests parseManifests(std::string_view text, const std::string& source, Warnings& warnings);

}  // namespace gpuscale::kube
