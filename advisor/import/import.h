#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "base/warnings.h"

/// Help for newcomers: their files as node groups, and the traps in their set-up.
namespace gpuscale::advisor {

/// The text of one node-group file for all that `paths` describe: dumps of nodes and slices, the
/// files of cluster-autoscaler's kwok provider and of fake-gpu-operator, and a trace's node list.
/// Each is told by its content. `warnings` hears of all that is guessed or left out.
///
/// Throws InputError, also if the files describe no node.
std::string importGroups(std::span<const std::filesystem::path> paths, Warnings& warnings);

}  // namespace gpuscale::advisor
