#include "kube/sharing.h"

#include <functional>

namespace gpuscale::kube {
namespace {

/// Beyond this, little of what is remembered will come again.
constexpr std::size_t kMostRemembered = 65'536;

template <typename T>
void mixInto(std::size_t& hash, const T& part) {
  hash = (hash * 1'000'003) ^ std::hash<T>()(part);
}

template <typename T>
T& slotIn(std::unordered_map<std::size_t, T>& seen, std::size_t hash) {
  if (seen.size() > kMostRemembered) seen.clear();
  return seen[hash];
}

}  // namespace

void Sharing::applyTo(Pod& pod) {
  share(pod.meta.labels);
  share(pod.meta.annotations);
  share(pod.spec);
  pod.conditions.shrink_to_fit();
}

void Sharing::share(StringMap& map) {
  if (map.empty()) return;
  std::size_t hash = 0;
  for (const auto& [key, value] : map.entries()) {
    mixInto(hash, key);
    mixInto(hash, value);
  }
  StringMap& seen = slotIn(maps_, hash);
  if (seen != map) seen = map;
  map = seen;
}

void Sharing::share(PodSpecPtr& spec) {
  std::size_t hash = 0;
  for (const Container& container : spec->containers) {
    mixInto(hash, container.name);
    mixInto(hash, container.image);
    for (const ResourceList* list : {&container.resources.requests, &container.resources.limits}) {
      for (const auto& [name, quantity] : *list) mixInto(hash, quantity.milliValue());
    }
  }
  PodSpecPtr& seen = slotIn(specs_, hash);
  if (!seen || *seen != *spec) seen = spec;
  spec = seen;
}

}  // namespace gpuscale::kube
