#pragma once

#include <string>
#include <vector>

#include "advisor/import/import.h"
#include "base/document/reader.h"
#include "provider/groups/reader.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

/// What `import` makes of some files, and what the reader of node groups makes of that.
struct Imported {
  explicit Imported(const std::vector<std::string>& contents) {
    TempDir dir;
    std::vector<std::filesystem::path> paths;
    paths.reserve(contents.size());
    for (const std::string& content : contents)
      paths.emplace_back(dir.write("input-" + std::to_string(paths.size()), content));
    Warnings heard;
    text = advisor::importGroups(paths, heard);
    warnings = heard.all();
    const Document document = readDocument(text, {.source = "imported"});
    tree = document.root;
    file = provider::decodeNodeGroups(Field(document), heard);
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(file.groups.size());
    for (const provider::NodeGroup& group : file.groups) all.push_back(group.name);
    return all;
  }

  [[nodiscard]] const kube::Node& node(const std::string& group) const {
    return file.named(group).hardware;
  }

  /// An allocatable resource of a group's node.
  [[nodiscard]] std::string amount(const std::string& group, const std::string& resource) const {
    return kube::quantityOf(node(group).allocatable, resource).toString();
  }

  std::string text;
  std::vector<std::string> warnings;
  Value tree;
  provider::NodeGroups file;
};

inline std::string importError(const std::vector<std::string>& contents) {
  return errorOf([&] { const Imported imported(contents); });
}

}  // namespace gpuscale::test
