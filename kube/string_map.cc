#include "kube/string_map.h"

namespace gpuscale::kube {

StringMap::StringMap(Entries entries) {
  if (entries.empty()) return;
  Layer layer;
  layer.entries.reserve(entries.size());
  while (!entries.empty()) {
    auto entry = entries.extract(entries.begin());
    layer.entries.emplace_back(std::move(entry.key()), std::move(entry.mapped()));
  }
  top_ = std::make_shared<const Layer>(std::move(layer));
}

const std::string* StringMap::find(std::string_view key) const {
  for (const Layer* layer = top_.get(); layer != nullptr; layer = layer->below.get()) {
    for (const auto& [name, value] : layer->entries) {
      if (name == key) return &value;
    }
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
  layer.entries.emplace_back(std::move(key), std::move(value));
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
