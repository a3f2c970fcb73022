#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscale::kube {

/// Labels or annotations. Copies share their entries, so the pods of one template hold one map
/// between them, and a group's nodes hold little more than their hostnames.
class StringMap {
 public:
  using Entries = std::map<std::string, std::string, std::less<>>;

  StringMap() = default;
  explicit StringMap(Entries entries);
  StringMap(std::initializer_list<Entries::value_type> entries) : StringMap(Entries(entries)) {}

  /// Null if there is no such key.
  [[nodiscard]] const std::string* find(std::string_view key) const;

  /// "" if there is no such key.
  [[nodiscard]] std::string_view get(std::string_view key) const;

  [[nodiscard]] bool contains(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] bool empty() const { return top_ == nullptr; }

  /// A copy of all entries.
  [[nodiscard]] Entries entries() const;

  /// Lays one entry over the shared ones. Each call makes look-ups a little slower, so build a map
  /// of many entries from Entries.
  void set(std::string key, std::string value);
  void erase(std::string_view key);

  bool operator==(const StringMap& other) const;

 private:
  struct Layer {
    // Searched in a row, which for the few entries of an object beats a tree.
    std::vector<std::pair<std::string, std::string>> entries;
    std::shared_ptr<const Layer> below;
  };

  std::shared_ptr<const Layer> top_;
};

}  // namespace gpuscale::kube
