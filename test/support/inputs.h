#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/document/value.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::test {

// NOLINTBEGIN(misc-unused-using-decls): they are for the files that include this one.
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::SizeIs;
using namespace std::chrono_literals;
// NOLINTEND(misc-unused-using-decls)

/// A folder that is deleted with this object.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& content);

 private:
  std::filesystem::path path_;
};

/// The message of the InputError that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

/// A whole node-group file around a YAML list of groups.
std::string groupFile(const std::string& list);

provider::NodeGroups groupsOf(const std::string& list);

/// The JSON at a path such as "groups/a100/peak" or "items/0/kind"; "absent" if there is nothing.
std::string at(const Value& root, const std::string& path);

/// The path of a file in the source tree.
std::string sourceFile(const std::string& relativePath);

}  // namespace gpuscale::test
