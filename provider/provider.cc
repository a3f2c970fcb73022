#include "provider/provider.h"

namespace gpuscale::provider {

Provider::Provider(kwok::Clock& clock, kwok::Cluster& cluster, NodeGroups groups,
                   const ProviderOptions& options)
    : cluster_(&cluster), groups_(std::move(groups)) {
  const kwok::NodeStyle style{.kwokTaint = groups_.kwokTaint, .kubelet = options.kubelet};
  for (const NodeGroup& group : groups_.groups) {
    byName_[group.name] = &pools_.emplace_back(clock, cluster, group, style, options.ns);
  }
  kwok::watch<kube::Node>(cluster, kube::Kind::kNode, lifetime_,
                          [this](const kube::NodePtr& before, const kube::NodePtr& after) {
                            if (after && kwok::isFake(*after)) {
                              tell(*after, after);
                            } else if (before && kwok::isFake(*before)) {
                              tell(*before, nullptr);
                            }
                          });
}

void Provider::start(kwok::Done done) {
  cluster_->whenSynced(lifetime_.guard([this, done = std::move(done)](const kwok::Status& status) {
    if (!status.ok()) {
      done(status);
      return;
    }
    const kwok::Done opened = kwok::joinAll(pools_.size(), done);
    for (Pool& pool : pools_) pool.open(opened);
  }));
}

Pool* Provider::find(std::string_view name) {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

Pool* Provider::ownerOf(std::string_view providerId) {
  const std::optional<InstanceId> id = parseProviderId(providerId);
  if (!id) return nullptr;
  Pool* pool = find(id->group);
  return pool != nullptr && (pool->wants(id->number) || pool->hasNode(id->number)) ? pool : nullptr;
}

void Provider::tell(const kube::Node& about, const kube::NodePtr& now) {
  const std::optional<InstanceId> id = parseProviderId(about.providerId);
  if (!id) return;
  Pool* pool = find(id->group);
  // A copy of one of the nodes, under another name, is not that instance.
  if (pool != nullptr && pool->group().nodeName(id->number) == about.meta.name) {
    pool->onNode(id->number, now);
  }
}

}  // namespace gpuscale::provider
