#include "provider/provider.h"

namespace gpuscale::provider {

Provider::Provider(kwok::Clock& clock, kwok::Cluster& cluster, NodeGroups groups,
                   const ProviderOptions& options)
    : cluster_(&cluster), groups_(std::move(groups)), options_(options) {
  if (groups_.hasDraDevices()) {
    slices_.emplace(clock, cluster, [this](const kube::Node& node) {
      if (primer_) primer_->onPublished(node);
      const std::optional<InstanceId> id = parseProviderId(node.providerId);
      if (Pool* pool = id ? find(id->group) : nullptr) pool->onPublished(id->number);
    });
    classes_.emplace(clock, cluster, groups_.deviceClasses());
    primer_.emplace(clock, cluster, *slices_);
  }
  for (const NodeGroup& group : groups_.groups) {
    PoolContext context{
        &clock, &cluster,           slices_ ? &*slices_ : nullptr, &groups_,
        &group, &options_.observer, {options.seed, group.name},    options.isDurable};
    byName_[group.name] = &pools_.emplace_back(std::move(context), options.ns);
  }
  kwok::watch<kube::Node>(cluster, kube::Kind::kNode, lifetime_,
                          [this](const kube::NodePtr& before, const kube::NodePtr& after) {
                            if (after && kwok::isFake(*after)) {
                              tellPool(*after, after);
                            } else if (before && kwok::isFake(*before)) {
                              tellPool(*before, nullptr);
                            }
                          });
}

void Provider::start(kwok::Done done) {
  cluster_->whenSynced(lifetime_.guard([this, done = std::move(done)](const kwok::Status& status) {
    if (!status.ok()) return done(status);
    cluster_->version(
        lifetime_.guard([this, done](const kwok::Status& answer, kube::Version version) {
          if (!answer.ok()) return done(answer);
          open(version, done);
        }));
  }));
}

void Provider::open(kube::Version version, const kwok::Done& done) {
  if (slices_) slices_->start();
  if (classes_) classes_->start();
  const kwok::Done opened =
      kwok::joinAll(pools_.size(), lifetime_.guard([this, done](const kwok::Status& status) {
        std::vector<const Pool*> toPrime;
        for (const Pool& pool : pools_) {
          if (options_.primes && pool.devices() && pool.group().maxSize > 0)
            toPrime.push_back(&pool);
        }
        if (primer_) primer_->start(std::move(toPrime));
        done(status);
      }));
  for (Pool& pool : pools_)
    pool.open({groups_.kwokTaint, options_.kubelet, version, options_.uuids}, opened);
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

void Provider::tellPool(const kube::Node& about, const kube::NodePtr& current) {
  const std::optional<InstanceId> id = parseProviderId(about.providerId);
  if (!id) return;
  Pool* pool = find(id->group);
  if (pool == nullptr && current && current->meta.annotations.contains(kGroupAnnotation))
    strayGroups_.emplace(id->group);
  // A copy of one of the nodes, under another name, is not that instance.
  if (pool != nullptr &&
      (options_.adopts || pool->group().nodeName(id->number) == about.meta.name)) {
    pool->onNode(id->number, current);
  }
}

}  // namespace gpuscale::provider
