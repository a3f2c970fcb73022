#include "test/support/inputs.h"

#include <cstdlib>
#include <fstream>

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "base/error.h"
#include "base/text.h"
#include "provider/groups/reader.h"

namespace gpuscale::test {

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "gpuscale-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw SystemError("cannot make " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(const std::string& name, const std::string& content) {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string groupFile(const std::string& list) {
  return "apiVersion: gpuscale/v1\nkind: NodeGroups\nnodeGroups:\n" + list + '\n';
}

provider::NodeGroups groupsOf(const std::string& list) {
  Warnings warnings;
  const Document document = readDocument(groupFile(list), {.source = "groups.yaml"});
  return provider::decodeNodeGroups(Field(document), warnings);
}

std::string at(const Value& root, const std::string& path) {
  const Value* value = &root;
  for (const std::string& step : split(path, '/')) {
    const auto index = static_cast<std::size_t>(parseInteger(step).value_or(-1));
    value = value->isList() && index < value->items().size() ? &value->items()[index]
                                                             : value->find(step);
    if (value == nullptr) return "absent";
  }
  return value->type() == Value::Type::kString ? value->text() : toCompactJson(*value);
}

std::string sourceFile(const std::string& relativePath) {
  return std::filesystem::path(GPUSCALE_SOURCE_DIR) / relativePath;
}

}  // namespace gpuscale::test
