#pragma once

#include "kwok/cluster/memory_cluster.h"
#include "provider/groups/node_groups.h"
#include "simulator/scenario/stage.h"

namespace gpuscale::simulator {

/// Plays on the cluster in memory, where a write takes effect at once.
class MemoryStage final : public Stage {
 public:
  explicit MemoryStage(kwok::MemoryCluster& cluster) : cluster_(&cluster) {}

  /// Creates what exists before time zero. The nodes that a group claims become its instances.
  void restore(const kube::Manifests& objects, const provider::NodeGroups& groups);

  void put(const kube::ObjectPtr& manifest) override;
  std::string start(const kube::ObjectPtr& manifest, std::string name,
                    const kube::StringMap::Entries& annotations) override;
  bool scale(const kube::ObjectId& id, std::int64_t replicas) override;
  void remove(const kube::ObjectId& id) override;

 private:
  kwok::MemoryCluster* cluster_;
};

}  // namespace gpuscale::simulator
