#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/document/field.h"
#include "kube/devices/claim.h"
#include "kube/node.h"

/// Between objects and their JSON or YAML form.
namespace gpuscale::kube {

/// Throws InputError for what an API server would refuse, and warns of each field that is not
/// modelled but could change an answer.
std::shared_ptr<Object> decode(Kind kind, const Field& field);

/// Writes the fields that the object holds, with apiVersion and kind.
Value encode(const Object& object);

/// An object of `object`'s kind with the same content, to edit.
std::shared_ptr<Object> clone(const Object& object);

/// A v1 List of the objects that a range points to.
template <typename Objects>
Value encodeList(const Objects& objects) {
  Value list = Value::map({{"apiVersion", "v1"}, {"kind", "List"}});
  list.add("items", Value::listOf(objects, [](const auto& object) { return encode(*object); }));
  return list;
}

/// Equal specs give equal values.
Value encodeClaimSpec(const ClaimSpec& spec);

/// Checks names and amounts. `alpha.kubernetes.io/nvidia-gpu` is read as `nvidia.com/gpu`.
ResourceList decodeResources(const Field& field);

Quantity decodeQuantity(const Field& field);
StringMap decodeStringMap(const Field& field);
Taint decodeTaint(const Field& field);

}  // namespace gpuscale::kube
