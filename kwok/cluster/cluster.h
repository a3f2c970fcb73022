#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kube/pod.h"
#include "kube/version.h"
#include "kwok/clock/clock.h"

namespace gpuscale::kwok {

/// How a request ended.
struct Status {
  enum class Code : std::uint8_t {
    kOk,
    kNotFound,
    kAlreadyExists,
    kConflict,     ///< The object has changed since the caller read it.
    kInvalid,      ///< The request is wrong, and would be again.
    kDenied,       ///< The caller is not authenticated, or not allowed.
    kRefused,      ///< Not as things stand: a disruption budget, a limit, too many requests.
    kExhausted,    ///< A cloud's quota forbids it.
    kUnavailable,  ///< No answer. The request may have taken effect all the same.
  };

  Code code = Code::kOk;
  std::string message;

  [[nodiscard]] bool ok() const { return code == Code::kOk; }

  /// For requests whose purpose is met if the object is gone.
  [[nodiscard]] Status ignoringNotFound() const {
    return code == Code::kNotFound ? Status() : *this;
  }
};

using Done = std::function<void(const Status&)>;

/// The object as the cluster now holds it. Null after a failure.
using Reply = std::function<void(const Status&, const kube::ObjectPtr&)>;

using ListReply = std::function<void(const Status&, const std::vector<kube::ObjectPtr>&)>;

using VersionReply = std::function<void(const Status&, kube::Version)>;

/// `before` is null for a new object, and otherwise the very object that the last call gave as
/// `after`. `after` is null for one that is gone.
using Watcher = std::function<void(const kube::ObjectPtr& before, const kube::ObjectPtr& after)>;

/// A Reply that passes on the status alone.
inline Reply statusOnly(Done done) {
  return [done = std::move(done)](const Status& status, const kube::ObjectPtr&) { done(status); };
}

/// `done`, to which an object that is gone counts as a success.
inline Done ignoringNotFound(Done done) {
  return [done = std::move(done)](const Status& status) { done(status.ignoringNotFound()); };
}

/// For requests whose outcome the caller will learn from a watch.
inline void ignoreStatus(const Status& /*status*/) {}
inline void ignoreReply(const Status& /*status*/, const kube::ObjectPtr& /*object*/) {}

/// The second seam: a Kubernetes cluster, real or in memory.
///
/// Every call returns at once. Its callback runs later, once, on the Clock's loop. A write's reply
/// and its watch event may come in either order.
class Cluster {
 public:
  enum class Part : std::uint8_t { kMetadataAndSpec, kStatus };

  enum class Grace : std::uint8_t {
    kDefault,  ///< A pod on a node only becomes terminating, and its kubelet finishes the job.
    kNone,
  };

  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  /// Calls `watcher` for each object of `kind` that exists, and then for each change, for as long
  /// as the cluster lives. Changes that follow each other closely may be merged. A kind that the
  /// cluster does not serve has no objects.
  virtual void watch(kube::Kind kind, Watcher watcher) = 0;

  /// Calls `done` once all watches so far have told of the objects that exist, or one has failed
  /// to.
  virtual void whenSynced(Done done) = 0;

  /// An object of a watched kind, at least as new as watchers have seen it. Null if there is none.
  [[nodiscard]] virtual kube::ObjectPtr cached(kube::Kind kind, const kube::Key& key) const = 0;

  virtual void version(VersionReply reply) = 0;
  virtual void get(kube::Kind kind, const kube::Key& key, Reply reply) = 0;
  virtual void list(kube::Kind kind, ListReply reply) = 0;

  /// The cluster takes `object` over, and gives it a uid, a version and a creation time.
  virtual void create(std::shared_ptr<kube::Object> object, Reply reply) = 0;
  /// Answers as create() would, and stores nothing.
  virtual void dryRunCreate(const kube::ObjectPtr& object, Reply reply) = 0;

  /// `after` is a copy of `before` that differs only in `part`. Fields that gpuscale does not hold
  /// are kept. Fails with kConflict if `before` has a version, and it is not the current one.
  virtual void update(const kube::ObjectPtr& before, std::shared_ptr<kube::Object> after, Part part,
                      Reply reply) = 0;

  /// Fails with kConflict if another object has taken the name.
  virtual void remove(const kube::Object& object, Grace grace, Done done) = 0;

  virtual void bind(const kube::Pod& pod, const std::string& nodeName, Done done) = 0;

  /// Removes a pod gracefully, or fails with kRefused if a disruption budget forbids it.
  virtual void evict(const kube::Pod& pod, Done done) = 0;
};

/// Cluster::watch with the objects as T, for as long as `lifetime` lasts.
template <typename T, typename Handler>
void watch(Cluster& cluster, kube::Kind kind, const Lifetime& lifetime, Handler handler) {
  cluster.watch(kind, lifetime.guard([handler = std::move(handler)](const kube::ObjectPtr& before,
                                                                    const kube::ObjectPtr& after) {
    handler(kube::as<T>(before), kube::as<T>(after));
  }));
}

/// A Done to be called `count` times. Then it calls `done`, with the first failure if there was
/// one. If `count` is zero, `done` is called at once.
inline Done joinAll(std::size_t count, Done done) {
  if (count == 0) done({});
  auto state = std::make_shared<std::pair<std::size_t, Status>>(count, Status());
  return [state, done = std::move(done)](const Status& status) {
    if (state->second.ok()) state->second = status;
    if (--state->first == 0) done(state->second);
  };
}

}  // namespace gpuscale::kwok
