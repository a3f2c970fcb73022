#include "simulator/control_plane/volumes.h"

#include "kube/node.h"

namespace gpuscale::simulator {

using kube::Kind;
using kube::PersistentVolume;
using kube::PersistentVolumeClaim;

VolumeController::VolumeController(kwok::MemoryCluster& cluster) : cluster_(&cluster) {
  kwok::watch<PersistentVolume>(cluster, Kind::kPersistentVolume, lifetime_,
                                [this](const auto& before, const auto& after) {
                                  if (before) volumes_.erase(before->claim);
                                  if (after) volumes_[after->claim] = after->meta.name;
                                });
  cluster.watch(Kind::kPersistentVolumeClaim,
                lifetime_.guard(std::bind_front(&VolumeController::onClaim, this)));
  kwok::watch<kube::Pod>(cluster, Kind::kPod, lifetime_,
                         std::bind_front(&VolumeController::onPod, this));
}

void VolumeController::onPod(const kube::PodPtr& before, const kube::PodPtr& after) {
  if (!after || !after->isBound() || (before && before->isBound())) return;
  for (const kube::PodVolume& volume : after->spec->volumes) {
    // An ephemeral volume ends with its pod, and so holds no other to its zone.
    if (volume.source != kube::PodVolume::Source::kEphemeral) provision(*after, volume);
  }
}

void VolumeController::onClaim(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
  const auto name = after ? volumes_.end() : volumes_.find(before->key());
  if (name == volumes_.end()) return;
  if (const kube::ObjectPtr volume = cluster_->cached(Kind::kPersistentVolume, {"", name->second}))
    cluster_->remove(*volume, kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
}

void VolumeController::provision(const kube::Pod& pod, const kube::PodVolume& volume) {
  const kube::Key key{pod.meta.ns, volume.claimOf(pod.meta.name)};
  auto claim = kube::as<PersistentVolumeClaim>(cluster_->cached(Kind::kPersistentVolumeClaim, key));
  if (!claim && volume.source == kube::PodVolume::Source::kStatefulSet) {
    const auto made = std::make_shared<PersistentVolumeClaim>();
    made->meta = {.name = key.name, .ns = key.ns};
    made->storageClass = volume.storageClass;
    cluster_->create(made, kwok::ignoreReply);
    claim = made;
  }
  const kube::ObjectPtr node = cluster_->cached(Kind::kNode, {"", pod.nodeName});
  if (!node || !claim || !claim->volumeName.empty() || claim->isForManyNodes ||
      volumes_.contains(key)) {
    return;
  }
  const auto disk = std::make_shared<PersistentVolume>();
  disk->meta.name = "pvc-" + claim->meta.uid;
  disk->claim = key;
  if (const std::string* zone = node->meta.labels.find(kube::kZoneLabel))
    disk->nodes = {{.labels = {{.key = kube::kZoneLabel, .values = {*zone}}}}};
  cluster_->create(disk, kwok::ignoreReply);
  const auto bound = kube::copyOf(*claim);
  bound->volumeName = disk->meta.name;
  cluster_->update(claim, bound, kwok::Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
}

}  // namespace gpuscale::simulator
