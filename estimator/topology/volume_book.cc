#include "estimator/topology/volume_book.h"

namespace gpuscale::estimator {
namespace {

template <typename T>
using Shelf = std::map<kube::Key, std::shared_ptr<const T>>;

template <typename T>
void store(Shelf<T>& shelf, const kube::Key& key, const kube::ObjectPtr& object) {
  shelf.erase(key);
  if (object) shelf[key] = kube::as<T>(object);
}

template <typename T>
const T* find(const Shelf<T>& shelf, const kube::Key& key) {
  const auto found = shelf.find(key);
  return found == shelf.end() ? nullptr : found->second.get();
}

}  // namespace

void VolumeBook::update(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  const kube::Object& object = after ? *after : *before;
  ++version_;
  if (object.kind == kube::Kind::kStorageClass) return store(classes_, object.key(), after);
  if (object.kind == kube::Kind::kPersistentVolumeClaim) return store(claims_, object.key(), after);
  store(volumes_, object.key(), after);
  if (before) keptFor_.erase(kube::as<kube::PersistentVolume>(before)->claim);
  if (after) keptFor_[kube::as<kube::PersistentVolume>(after)->claim] = object.meta.name;
}

VolumeBook::Needs VolumeBook::needsOf(const kube::Pod& pod) const {
  Needs needs;
  for (const kube::PodVolume& volume : pod.spec->volumes) {
    const kube::Key key{pod.meta.ns, volume.claimOf(pod.meta.name)};
    const kube::PersistentVolumeClaim* claim = find(claims_, key);
    const bool isNamed = volume.source == kube::PodVolume::Source::kNamed;
    std::string volumeName = claim != nullptr ? claim->volumeName : "";
    if (const auto kept = keptFor_.find(key); kept != keptFor_.end() && volumeName.empty())
      volumeName = kept->second;

    std::vector<kube::NodeSelectorTerm> nodes;
    if (const kube::PersistentVolume* bound = find(volumes_, {"", volumeName})) {
      nodes = bound->nodes;
    } else if (!volumeName.empty()) {
      needs.unknown.push_back("PersistentVolume " + volumeName);
    } else if (claim == nullptr && isNamed) {
      needs.unknown.push_back("PersistentVolumeClaim " + key.toString());
    } else {
      nodes = topologiesOf(claim != nullptr ? claim->storageClass : volume.storageClass, needs);
      // A StatefulSet's pod names a claim that is its own.
      if (isNamed && !claim->isForManyNodes && !key.name.ends_with('-' + pod.meta.name))
        needs.shared.push_back(key.toString());
    }
    if (!nodes.empty()) needs.volumes.push_back({volume.name, std::move(nodes)});
  }
  return needs;
}

std::vector<kube::NodeSelectorTerm> VolumeBook::topologiesOf(
    const std::optional<std::string>& className, Needs& needs) const {
  const kube::StorageClass* chosen = className ? find(classes_, {"", *className}) : nullptr;
  for (const auto& [key, candidate] : classes_) {
    if (className || !candidate->isDefault()) continue;
    if (chosen == nullptr || chosen->meta.created < candidate->meta.created)
      chosen = candidate.get();
  }
  if (chosen != nullptr) return chosen->allowedTopologies;
  if (className && !className->empty()) needs.unknown.push_back("StorageClass " + *className);
  return {};
}

}  // namespace gpuscale::estimator
