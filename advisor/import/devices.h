#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "advisor/import/machine.h"
#include "kube/devices/claim.h"

// The DRA devices of imported nodes.
namespace gpuscale::advisor {

/// Gives each of `machines` the pools of its slices, without their live state. Slices of a node
/// that is not among them add a machine.
void attachDevices(std::span<const kube::SlicePtr> slices, std::vector<Machine>& machines,
                   Warnings& warnings);

/// Equal for nodes that have as many devices of each kind and size.
std::string deviceSignatureOf(const Machine& machine);

/// True if they agree in all but their UUIDs, which each new node gets anew.
bool areSameDevices(const gpu::DevicePool& a, const gpu::DevicePool& b);

/// Adds to `names` the attributes in which devices of one name differ, but for UUIDs.
void addDifferingAttributes(const Machine& a, const Machine& b, std::set<std::string>& names);

/// As an item of a group's `template`: one ResourceSlice with all of the pool.
Value encodePool(const gpu::DevicePool& pool);

/// The same for a class. Null for one that gpuscale knows without being told.
Value encodeClass(const kube::DeviceClass& deviceClass);

}  // namespace gpuscale::advisor
