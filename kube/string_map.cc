#include "kube/string_map.h"

namespace gpuscale::kube {

StringMap::StringMap(Entries entries) {
  if (!entries.empty()) top_ = std::make_shared<const Layer>(Layer{std::move(entries), nullptr});
}

const std::string* StringMap::find(std::string_view key) const {
  for (const Layer* layer = top_.get(); layer != nullptr; layer = layer->below.get()) {
    const auto found = layer->entries.find(key);
    if (found != layer->entries.end()) return &found->second;
  }
  return nullptr;
}

std::string_view StringMap::get(std::string_view key) const {
  const std::string* value = find(key);
  return value != nullptr ? *value : std::string_view();
}

StringMap::Entries StringMap::entries() const {
  Entries all;
  for (const Layer* layer = top_.get(); layer != nullptr; layer = layer->below.get()) {
    all.insert(layer->entries.begin(), layer->entries.end());
  }
  return all;
}

void StringMap::set(std::string key, std::string value) {
  Layer layer{.below = top_};
  layer.entries.emplace(std::move(key), std::move(value));
  top_ = std::make_shared<const Layer>(std::move(layer));
}

void StringMap::erase(std::string_view key) {
  if (!contains(key)) return;
  Entries rest = entries();
  rest.erase(rest.find(key));
  *this = StringMap(std::move(rest));
}

bool StringMap::operator==(const StringMap& other) const {
  return top_ == other.top_ || entries() == other.entries();
}

}  // namespace gpuscale::kube
