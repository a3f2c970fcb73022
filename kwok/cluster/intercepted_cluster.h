#pragma once

#include <functional>

#include "kwok/cluster/cluster.h"

namespace gpuscale::kwok {

/// A Cluster whose writes pass through a function, which may hold them up or fail them. Watches and
/// reads go straight through.
class InterceptedCluster final : public Cluster {
 public:
  /// Makes the write, and tells its argument how that ended.
  using Send = std::function<void(const Done&)>;
  /// Calls `answer` once, and not within the call. A success can only come from `send`.
  using Interceptor = std::function<void(kube::Kind, Send send, Done answer)>;

  /// `inner` must outlive it, and every Send.
  InterceptedCluster(Cluster& inner, Interceptor interceptor)
      : inner_(&inner), interceptor_(std::move(interceptor)) {}

  void watch(kube::Kind kind, Watcher watcher) override { inner_->watch(kind, std::move(watcher)); }
  void whenSynced(Done done) override { inner_->whenSynced(std::move(done)); }
  [[nodiscard]] kube::ObjectPtr cached(kube::Kind kind, const kube::Key& key) const override {
    return inner_->cached(kind, key);
  }
  void version(VersionReply reply) override { inner_->version(std::move(reply)); }
  void get(kube::Kind kind, const kube::Key& key, Reply reply) override {
    inner_->get(kind, key, std::move(reply));
  }
  void list(kube::Kind kind, ListReply reply) override { inner_->list(kind, std::move(reply)); }
  void dryRunCreate(const kube::ObjectPtr& object, Reply reply) override {
    inner_->dryRunCreate(object, std::move(reply));
  }

  void create(std::shared_ptr<kube::Object> object, Reply reply) override;
  void update(const kube::ObjectPtr& before, std::shared_ptr<kube::Object> after, Part part,
              Reply reply) override;
  void remove(const kube::Object& object, Grace grace, Done done) override;
  void bind(const kube::Pod& pod, const std::string& nodeName, Done done) override;
  void evict(const kube::Pod& pod, Done done) override;

 private:
  void writeObject(kube::Kind kind, std::function<void(Reply)> write, Reply reply);

  Cluster* inner_;
  Interceptor interceptor_;
};

}  // namespace gpuscale::kwok
