#pragma once

#include <filesystem>
#include <vector>

#include "base/document/field.h"
#include "base/error.h"
#include "kube/manifests.h"

// For the readers of a scenario's parts. All of these throw InputError.
namespace gpuscale::simulator {

/// Runs `read`, and puts the field's place before the message of its error.
template <typename Read>
auto readAt(const Field& field, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    field.fail(error.what());
  }
}

/// The file or folder that a field names, which exists.
std::filesystem::path pathIn(const Field& field);

/// The same for a path, or a list of them. An absent field has none.
std::vector<std::filesystem::path> pathsIn(const Field& field);

/// The objects at pathsIn(field). `originals` may be null.
kube::Manifests readManifestsIn(const Field& field, Warnings& warnings, kube::Originals* originals);

}  // namespace gpuscale::simulator
