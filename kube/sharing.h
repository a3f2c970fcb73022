#pragma once

#include <unordered_map>

#include "kube/pod.h"

namespace gpuscale::kube {

/// Makes pods that were read one by one share what is equal in them, as do those that a
/// controller makes here. A dump then takes a fraction of the memory.
class Sharing {
 public:
  void applyTo(Pod& pod);

 private:
  void share(StringMap& map);
  void share(PodSpecPtr& spec);

  // Each holds the last one seen of a hash, so a look-up is one comparison.
  std::unordered_map<std::size_t, StringMap> maps_;
  std::unordered_map<std::size_t, PodSpecPtr> specs_;
};

}  // namespace gpuscale::kube
