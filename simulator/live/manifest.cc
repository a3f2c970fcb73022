#include "simulator/live/manifest.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>

#include <fmt/format.h>

#include "base/text.h"
#include "kwok/fake_node.h"
#include "simulator/result/recorder.h"

namespace gpuscale::simulator {
namespace {

/// As kubectl reads YAML 1.1, in which 0644 is octal.
void resolveScalars(Value& value) {
  for (std::size_t i = 0; i < value.items().size(); ++i) resolveScalars(value.item(i));
  if (!value.isBare()) return;
  const std::string text = value.text();
  char* end = nullptr;
  errno = 0;
  const std::int64_t whole = std::strtoll(text.c_str(), &end, 0);
  if (const std::optional<bool> flag = parseBoolean(text)) {
    value = *flag;
  } else if (!text.empty() && *end == '\0' && errno == 0) {
    value = whole;
  } else if (const std::optional<double> number = parseNumber(text)) {
    value = Value(Value::Type::kNumber, fmt::format("{}", *number));
  }
}

void addLabel(Value& object) {
  object.entry("metadata").entry("labels").entry(kScenarioLabel) = "true";
}

/// `pod` is a Pod, or a template.
void confine(Value& pod, const kube::StringMap::Entries& annotations) {
  addLabel(pod);
  for (const auto& [key, value] : annotations)
    pod.entry("metadata").entry("annotations").entry(key) = value;
  Value& spec = pod.entry("spec");
  spec.entry("nodeSelector").entry(kwok::kFakeLabel) = "true";
  spec.entry("tolerations", Value::Type::kList)
      .push(Value::map({{"key", kwok::kKwokKey}, {"operator", "Exists"}}));
  spec.erase("serviceAccountName");
  spec.erase("serviceAccount");
}

template <typename Edit>
void editEach(Value& parent, std::string_view key, const Edit& edit) {
  if (parent.find(key) == nullptr) return;
  Value& list = parent.entry(key, Value::Type::kList);
  for (std::size_t i = 0; i < list.items().size(); ++i) edit(list.item(i));
}

}  // namespace

Value liveManifest(const kube::Object& object, Value document, const std::string& name,
                   const kube::StringMap::Entries& annotations) {
  const kube::KindInfo& info = kube::infoOf(object.kind);
  resolveScalars(document);
  document.entry("apiVersion") = info.apiVersion;
  document.entry("kind") = info.name;
  document.erase("status");
  Value& metadata = document.entry("metadata");
  for (const char* key : {"generateName", "uid", "resourceVersion", "creationTimestamp",
                          "generation", "managedFields", "finalizers", "namespace"})
    metadata.erase(key);
  metadata.entry("name") = name;
  addLabel(document);
  if (object.kind == kube::Kind::kPod) {
    confine(document, annotations);
  } else if (object.kind == kube::Kind::kVolcanoJob) {
    editEach(document.entry("spec"), "tasks",
             [&](Value& task) { confine(task.entry("template"), annotations); });
  } else if (kube::isWorkload(object.kind)) {
    confine(document.entry("spec").entry("template"), annotations);
    editEach(document.entry("spec"), "volumeClaimTemplates", addLabel);
  }
  return document;
}

std::string nearestValidName(std::string_view name) {
  constexpr std::size_t kLongest = 54;
  std::string valid = toLower(name.substr(0, kLongest));
  std::ranges::replace_if(
      valid, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; }, '-');
  valid.erase(valid.find_last_not_of('-') + 1);
  valid.erase(0, valid.find_first_not_of('-'));
  return valid.empty() ? "task" : valid;
}

}  // namespace gpuscale::simulator
