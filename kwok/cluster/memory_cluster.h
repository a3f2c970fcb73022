#pragma once

#include <deque>
#include <map>
#include <tuple>

#include <absl/container/flat_hash_set.h>

#include "kwok/cluster/cluster.h"

namespace gpuscale::kwok {

/// An API server in a map. It stores, versions and reports objects, and has no admission, defaults
/// or controllers. A write takes effect within the call, and its event comes before its reply.
class MemoryCluster final : public Cluster {
 public:
  explicit MemoryCluster(Clock& clock, kube::Version release = {})
      : clock_(&clock), release_(release) {}

  void watch(kube::Kind kind, Watcher watcher) override;
  void whenSynced(Done done) override;
  [[nodiscard]] kube::ObjectPtr cached(kube::Kind kind, const kube::Key& key) const override;
  void version(VersionReply reply) override;
  void get(kube::Kind kind, const kube::Key& key, Reply reply) override;
  void list(kube::Kind kind, ListReply reply) override;
  void create(std::shared_ptr<kube::Object> object, Reply reply) override;
  void dryRunCreate(const kube::ObjectPtr& object, Reply reply) override;
  void update(const kube::ObjectPtr& before, std::shared_ptr<kube::Object> after, Part part,
              Reply reply) override;
  void remove(const kube::Object& object, Grace grace, Done done) override;
  void bind(const kube::Pod& pod, const std::string& nodeName, Done done) override;
  void evict(const kube::Pod& pod, Done done) override;

  /// When the last write took effect.
  [[nodiscard]] Time lastChange() const { return lastChange_; }

 private:
  struct Slot {
    mutable kube::ObjectPtr object;  // Each version has the same key.
  };

  /// Hashes and compares objects by their keys, with no copy of those.
  struct ByKey {
    using is_transparent = void;

    using Name = std::tuple<const std::string&, const std::string&>;

    static Name nameOf(const auto& keyOrMeta) { return {keyOrMeta.name, keyOrMeta.ns}; }
    static Name nameOf(const Slot& slot) { return nameOf(slot.object->meta); }

    std::size_t operator()(const auto& one) const { return absl::HashOf(nameOf(one)); }
    bool operator()(const auto& a, const auto& b) const { return nameOf(a) == nameOf(b); }
  };

  struct Shelf {
    absl::flat_hash_set<Slot, ByKey, ByKey> objects;
    std::deque<Watcher> watchers;  // A deque, as a watcher may add another.
  };

  [[nodiscard]] std::vector<kube::ObjectPtr> all(kube::Kind kind);
  [[nodiscard]] kube::ObjectPtr lookUp(kube::Kind kind, const auto& name) const;
  Status find(const kube::Object& object, kube::ObjectPtr& current) const;
  Status spendBudget(const kube::Pod& pod);
  void terminate(const kube::ObjectPtr& current, Grace grace);
  void commit(const kube::ObjectPtr& before, const std::shared_ptr<kube::Object>& after);
  void answer(Done done, Status status);
  void answer(Reply reply, Status status, kube::ObjectPtr object);

  Clock* clock_;
  kube::Version release_;
  std::map<kube::Kind, Shelf> shelves_;
  std::uint64_t version_ = 0;
  Time lastChange_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
