#pragma once

#include <memory>
#include <string>

#include "kube/codec/codec.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

/// The first object of `yaml`, after it has been written out and read back.
template <typename T>
std::shared_ptr<T> roundTrip(const std::string& yaml) {
  const kube::ObjectPtr object = objectsOf(yaml).at(0);
  const Document document{"encoded", kube::encode(*object)};
  return std::static_pointer_cast<T>(kube::decode(object->kind, Field(document)));
}

}  // namespace gpuscale::test
