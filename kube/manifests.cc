#include "kube/manifests.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"
#include "kube/codec/codec.h"
#include "kube/sharing.h"
#include "kube/small_kinds.h"
#include "kube/workload.h"

namespace gpuscale::kube {
namespace {

namespace fs = std::filesystem;

bool hasNoBearingOnScheduling(std::string_view apiVersion, std::string_view kind) {
  constexpr auto kCoreKinds =
      std::to_array<std::string_view>({"ConfigMap", "Endpoints", "Event", "Namespace",
                                       "PodTemplate", "Secret", "Service", "ServiceAccount"});
  constexpr auto kGroups = std::to_array<std::string_view>(
      {"apiextensions.k8s.io", "apiregistration.k8s.io", "cert-manager.io", "certificates.k8s.io",
       "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "gateway.networking.k8s.io",
       "gpuscale", "kustomize.config.k8s.io", "monitoring.coreos.com", "monitoring.googleapis.com",
       "networking.istio.io", "networking.k8s.io", "rbac.authorization.k8s.io"});
  if (apiVersion == "v1") return std::ranges::count(kCoreKinds, kind) > 0;
  return kind == "ControllerRevision" ||
         std::ranges::count(kGroups, apiVersion.substr(0, apiVersion.find('/'))) > 0;
}

/// Only Kubernetes' own API groups have no dot, so a near miss there is no custom resource.
void refuseMisspeltKind(const Field& object, std::string_view apiVersion, std::string_view kind) {
  if (apiVersion.find('.') != std::string_view::npos) return;
  for (const KindInfo& info : allKinds()) {
    if (!closestTo(kind, std::span(&info.name, 1))) continue;
    object["kind"].fail(fmt::format("{} has no {}; did you mean {} in {}?", apiVersion, quote(kind),
                                    info.name, info.apiVersion));
  }
}

void warnOfUnmodelledKind(const Field& object, std::string_view apiVersion, std::string_view kind) {
  const bool isQueue =
      kind.ends_with("Queue") && (apiVersion.starts_with("kueue.x-k8s.io/") ||
                                  apiVersion.starts_with("scheduling.volcano.sh/"));
  object["kind"].warn(
      isQueue
          ? fmt::format("the quota of {} {} is not modelled; the queue has no limit", kind,
                        quote(object["metadata"]["name"].stringOr("")))
          : fmt::format("{} ({}) is not modelled; such objects are left out", kind, apiVersion));
}

struct ByIdentity {
  bool operator()(const Object* a, const Object* b) const {
    return std::tie(a->kind, a->meta.name, a->meta.ns) <
           std::tie(b->kind, b->meta.name, b->meta.ns);
  }
};

class ManifestReader {
 public:
  explicit ManifestReader(Warnings& warnings, Originals* originals = nullptr)
      : warnings_(&warnings), originals_(originals) {}

  void read(std::string text, const std::string& source) {
    bool isEmpty = true;
    consumeDocuments(std::move(text), {source, warnings_, true}, [&](const Document& document) {
      isEmpty = false;
      readRoot(Field(document));
    });
    if (isEmpty) warnings_->add(source + ": holds no objects");
  }

  Manifests take() { return std::move(objects_); }

 private:
  void readRoot(const Field& root) {
    if (!root.isMap()) root.failExpecting("a Kubernetes object, with apiVersion and kind");
    const std::string kind = root["kind"].required("a kind such as Deployment").string();
    const std::string apiVersion = root["apiVersion"].required("v1, apps/v1 or the like").string();
    if (!kind.ends_with("List")) {
      readObject(root, apiVersion, kind);
      return;
    }
    // Most items that name their kind were read already. Those of a PodList need not name it.
    const std::string itemKind = kind.substr(0, kind.size() - std::string_view("List").size());
    for (const Field& item : root["items"].items()) {
      if (itemKind.empty() || item["kind"]) {
        readRoot(item);
      } else {
        readObject(item, apiVersion, itemKind);
      }
    }
  }

  void readObject(const Field& field, const std::string& apiVersion, const std::string& kindName) {
    const bool holdsPriorities =
        kindName == "ConfigMap" && field["metadata"]["name"].stringOr("") == kPriorityExpanderMap;
    if (!holdsPriorities && hasNoBearingOnScheduling(apiVersion, kindName)) return;
    const std::optional<Kind> kind = findKind(apiVersion, kindName);
    if (!kind) {
      refuseMisspeltKind(field, apiVersion, kindName);
      warnOfUnmodelledKind(field, apiVersion, kindName);
      return;
    }
    for (const Field& name : {field["metadata"]["name"], field["metadata"]["namespace"]}) {
      if (name.stringOr("").find("{{") != std::string::npos) name.failExpecting("a name");
    }
    std::shared_ptr<Object> object = decode(*kind, field);
    if (object->meta.name.empty()) generateName(*object, field["metadata"]);
    if (originals_ != nullptr) (*originals_)[object] = field.tree();
    if (*kind == Kind::kPod) sharing_.applyTo(*std::static_pointer_cast<Pod>(object));
    const auto [entry, isNew] = positions_.try_emplace(object.get(), objects_.size());
    if (isNew) {
      objects_.push_back(std::move(object));
      return;
    }
    field.warn(fmt::format("{} {} is given more than once; the last one counts", kindName,
                           object->key().toString()));
    auto position = positions_.extract(entry);
    position.key() = object.get();
    objects_[position.mapped()] = std::move(object);
    positions_.insert(std::move(position));
  }

  /// "train-" gives train, train-2, train-3.
  void generateName(Object& object, const Field& metadata) {
    std::string stem = metadata["generateName"].stringOr("");
    if (stem.ends_with('-')) stem.pop_back();
    if (stem.empty()) metadata["name"].failExpecting("a name, or generateName");
    int& uses = stemUses_[{object.kind, {object.meta.ns, stem}}];
    do {
      object.meta.name = ++uses == 1 ? stem : fmt::format("{}-{}", stem, uses);
    } while (positions_.contains(&object));
  }

  Warnings* warnings_;
  Originals* originals_;
  Manifests objects_;
  std::map<const Object*, std::size_t, ByIdentity> positions_;
  Sharing sharing_;
  std::map<ObjectId, int> stemUses_;
};

}  // namespace

std::vector<fs::path> manifestFilesAt(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::string extension = toLower(entry.path().extension().string());
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && (extension == ".yaml" || extension == ".yml" || extension == ".json")) {
      files.push_back(entry.path());
    }
  }
  if (error) throw InputError(fmt::format("{}: {}", path.string(), error.message()));
  if (files.empty()) throw InputError(path.string() + ": holds no .yaml, .yml or .json file");
  std::ranges::sort(files);
  return files;
}

Manifests readManifests(std::span<const fs::path> paths, Warnings& warnings, Originals* originals) {
  ManifestReader reader(warnings, originals);
  for (const fs::path& path : paths) {
    for (const fs::path& file : manifestFilesAt(path))
      reader.read(readTextFile(file), sourceName(file));
  }
  return reader.take();
}

Manifests parseManifests(std::string_view text, const std::string& source, Warnings& warnings) {
  ManifestReader reader(warnings);
  reader.read(std::string(text), source);
  return reader.take();
}

}  // namespace gpuscale::kube
