#include "base/document/value.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace gpuscale {

Value::Value(double number) {
  if (!std::isfinite(number)) return;
  type_ = Type::kNumber;
  text_ = formatNumber(number, 6);
}

Value Value::list(std::initializer_list<Value> items) {
  Value made(Type::kList, {});
  made.items_ = items;
  return made;
}

Value Value::map(std::initializer_list<std::pair<std::string_view, Value>> entries) {
  Value made(Type::kMap, {});
  for (const auto& [key, value] : entries) made.add(std::string(key), value);
  return made;
}

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? nullptr : &items_[found - keys_.begin()];
}

void Value::add(std::string key, Value value) {
  keys_.push_back(std::move(key));
  items_.push_back(std::move(value));
}

Value& Value::entry(std::string_view key, Type type) {
  const std::size_t index = std::ranges::find(keys_, key) - keys_.begin();
  if (index == keys_.size()) add(std::string(key), {});
  if (items_[index].isNull()) items_[index] = Value(type, {});
  return items_[index];
}

void Value::erase(std::string_view key) {
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return;
  items_.erase(items_.begin() + (found - keys_.begin()));
  keys_.erase(found);
}

Value Value::withoutEmpty() && {
  Value kept = map();
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    if (items_[i].text_.empty() && items_[i].items_.empty()) continue;
    kept.add(std::move(keys_[i]), std::move(items_[i]));
  }
  return kept;
}

bool Value::operator==(const Value& other) const {
  return type_ == other.type_ && text_ == other.text_ && keys_ == other.keys_ &&
         items_ == other.items_;
}

Value mergePatch(const Value& before, const Value& after) {
  Value patch = Value::map();
  for (std::size_t i = 0; i < before.keys().size(); ++i) {
    const std::string& key = before.keys()[i];
    if (after.find(key) != nullptr) continue;
    // Of a map that is gone only the known entries go: the patched document may hold others.
    const Value& gone = before.items()[i];
    patch.add(key, gone.isMap() ? mergePatch(gone, Value::map()) : Value());
  }
  for (std::size_t i = 0; i < after.keys().size(); ++i) {
    const std::string& key = after.keys()[i];
    const Value& wanted = after.items()[i];
    const Value* old = before.find(key);
    if (old != nullptr && *old == wanted) continue;
    const bool nested = old != nullptr && old->isMap() && wanted.isMap();
    patch.add(key, nested ? mergePatch(*old, wanted) : wanted);
  }
  return patch;
}

}  // namespace gpuscale
