#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "advisor/import/machine.h"

// What the labels that clouds and add-ons put on nodes say about their groups.
namespace gpuscale::advisor {

/// In the order in which they are preferred for a `match`.
enum class LabelRole : std::uint8_t {
  kPool,          ///< It names the node's group in its cloud.
  kInstanceType,  ///< It names the machine.
  kGpuName,
  kDefining,    ///< Nodes that differ in it are of different kinds: a role, spot or not.
  kOwn,         ///< Someone's own, which may mean anything.
  kPlatform,    ///< The architecture or the system.
  kZonal,       ///< It follows the node's zone.
  kIncidental,  ///< It may differ within a group: a software version, a rack.
};

LabelRole roleOfLabel(std::string_view key);

/// True for a label that no two nodes share, or that changes by itself.
bool isOfOneNode(std::string_view key);

/// The name of the group that the node says it is in, or "".
std::string poolNameOf(const Machine& machine);

/// "" if no label gives it.
std::string instanceTypeOf(const Machine& machine);

/// What a label or a device calls its GPUs, or "".
std::string gpuNameOf(const Machine& machine);

/// The resources whose `<resource>.count` NVIDIA's feature discovery gives among `labels`.
std::vector<std::string> countedResources(const Labels& labels);

}  // namespace gpuscale::advisor
