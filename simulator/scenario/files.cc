#include "simulator/scenario/files.h"

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/text.h"
#include "estimator/devices/selectors.h"

namespace gpuscale::simulator {

std::filesystem::path pathIn(const Field& field) {
  std::filesystem::path path = relativeTo(field.source(), field.required("a path").string());
  std::error_code ignored;
  if (!field.hasContent() || !std::filesystem::exists(path, ignored)) {
    field.fail(fmt::format("there is no file {}", quote(path.string())));
  }
  return path;
}

std::vector<std::filesystem::path> pathsIn(const Field& field) {
  return field && !field.isList() ? std::vector{pathIn(field)} : field.each(pathIn);
}

kube::Manifests readManifestsIn(const Field& field, Warnings& warnings,
                                kube::Originals* originals) {
  kube::Manifests objects = kube::readManifests(pathsIn(field), warnings, originals);
  estimator::checkSelectors(objects);
  return objects;
}

}  // namespace gpuscale::simulator
