#include "kwok/cluster/memory_cluster.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "kube/disruption_budget.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;
using kube::ObjectPtr;
using Code = Status::Code;

Status failure(Code code, Kind kind, const kube::Key& key, std::string_view problem) {
  return {code, fmt::format("{} {} {}", kube::infoOf(kind).name, key.toString(), problem)};
}

template <typename Signature>
bool is(const std::function<Signature>& callback, Signature* function) {
  const auto* const target = callback.template target<Signature*>();
  return target != nullptr && *target == function;
}

}  // namespace

void MemoryCluster::watch(Kind kind, Watcher watcher) {
  const Watcher& added = shelves_[kind].watchers.emplace_back(std::move(watcher));
  clock_->post(lifetime_.guard([&added, existing = all(kind)] {
    for (const ObjectPtr& object : existing) added(nullptr, object);
  }));
}

void MemoryCluster::whenSynced(Done done) {
  answer(std::move(done), {});
}

ObjectPtr MemoryCluster::lookUp(Kind kind, const auto& name) const {
  const auto shelf = shelves_.find(kind);
  if (shelf == shelves_.end()) return nullptr;
  const auto found = shelf->second.objects.find(name);
  return found == shelf->second.objects.end() ? nullptr : found->object;
}

ObjectPtr MemoryCluster::cached(Kind kind, const kube::Key& key) const {
  return lookUp(kind, key);
}

void MemoryCluster::version(VersionReply reply) {
  clock_->post([reply = std::move(reply), release = release_] { reply({}, release); });
}

void MemoryCluster::get(Kind kind, const kube::Key& key, Reply reply) {
  const ObjectPtr object = cached(kind, key);
  answer(std::move(reply),
         object ? Status() : failure(Code::kNotFound, kind, key, "does not exist"), object);
}

void MemoryCluster::list(Kind kind, ListReply reply) {
  clock_->post([reply = std::move(reply), objects = all(kind)] { reply({}, objects); });
}

void MemoryCluster::create(std::shared_ptr<kube::Object> object, Reply reply) {
  if (lookUp(object->kind, object->meta)) {
    answer(std::move(reply),
           failure(Code::kAlreadyExists, object->kind, object->key(), "already exists"), nullptr);
    return;
  }
  object->meta.uid = "uid-" + std::to_string(version_ + 1);
  object->meta.created = clock_->now();
  object->meta.deleted.reset();
  commit(nullptr, object);
  answer(std::move(reply), {}, std::move(object));
}

void MemoryCluster::dryRunCreate(const ObjectPtr& object, Reply reply) {
  const bool exists = cached(object->kind, object->key()) != nullptr;
  answer(std::move(reply),
         exists ? failure(Code::kAlreadyExists, object->kind, object->key(), "already exists")
                : Status(),
         exists ? nullptr : object);
}

void MemoryCluster::update(const ObjectPtr& before, std::shared_ptr<kube::Object> after,
                           Part /*part*/, Reply reply) {
  ObjectPtr current;
  Status status = find(*before, current);
  const std::string& version = before->meta.resourceVersion;
  if (status.ok() && !version.empty() && version != current->meta.resourceVersion) {
    status = failure(Code::kConflict, before->kind, before->key(), "has changed");
  }
  if (status.ok()) {
    after->meta.uid = current->meta.uid;
    after->meta.created = current->meta.created;
    commit(current, after);
  } else {
    after = nullptr;
  }
  answer(std::move(reply), std::move(status), std::move(after));
}

void MemoryCluster::remove(const kube::Object& object, Grace grace, Done done) {
  ObjectPtr current;
  Status status = find(object, current);
  if (status.ok()) terminate(current, grace);
  answer(std::move(done), std::move(status));
}

void MemoryCluster::bind(const kube::Pod& pod, const std::string& nodeName, Done done) {
  ObjectPtr current;
  Status status = find(pod, current);
  if (status.ok() && kube::as<kube::Pod>(current)->isBound()) {
    status = failure(Code::kConflict, Kind::kPod, pod.key(), "is bound already");
  }
  if (status.ok()) {
    const auto bound = kube::copyOf(*kube::as<kube::Pod>(current));
    bound->nodeName = nodeName;
    kube::setCondition(bound->conditions,
                       {.type = "PodScheduled", .status = "True", .lastTransition = clock_->now()});
    commit(current, bound);
  }
  answer(std::move(done), std::move(status));
}

void MemoryCluster::evict(const kube::Pod& pod, Done done) {
  ObjectPtr current;
  Status status = find(pod, current);
  if (status.ok()) status = spendBudget(*kube::as<kube::Pod>(current));
  if (status.ok()) {
    const auto marked = kube::copyOf(*kube::as<kube::Pod>(current));
    kube::setCondition(marked->conditions, {.type = "DisruptionTarget",
                                            .status = "True",
                                            .reason = "EvictionByEvictionAPI",
                                            .lastTransition = clock_->now()});
    commit(current, marked);
    terminate(marked, Grace::kDefault);
  }
  answer(std::move(done), std::move(status));
}

std::vector<ObjectPtr> MemoryCluster::all(Kind kind) {
  std::vector<ObjectPtr> objects;
  for (const Slot& slot : shelves_[kind].objects) objects.push_back(slot.object);
  std::ranges::sort(objects, {},
                    [](const ObjectPtr& one) { return std::tie(one->meta.ns, one->meta.name); });
  return objects;
}

Status MemoryCluster::find(const kube::Object& object, ObjectPtr& current) const {
  current = lookUp(object.kind, object.meta);
  if (!current) return failure(Code::kNotFound, object.kind, object.key(), "does not exist");
  if (!object.meta.uid.empty() && object.meta.uid != current->meta.uid) {
    return failure(Code::kConflict, object.kind, object.key(), "is another object by now");
  }
  return {};
}

Status MemoryCluster::spendBudget(const kube::Pod& pod) {
  if (pod.phase != kube::Phase::kRunning || pod.meta.deleted) return {};
  kube::BudgetPtr covering;
  for (const Slot& slot : shelves_[Kind::kPodDisruptionBudget].objects) {
    const auto budget = kube::as<kube::PodDisruptionBudget>(slot.object);
    if (!budget->covers(pod)) continue;
    if (covering) return failure(Code::kUnavailable, Kind::kPod, pod.key(), "has several budgets");
    covering = budget;
  }
  if (!covering) return {};
  const std::int64_t left = covering->disruptionsAllowed.value_or(0);
  if (left < 1) return failure(Code::kRefused, covering->kind, covering->key(), "forbids it");
  const auto spent = kube::copyOf(*covering);
  spent->disruptionsAllowed = left - 1;
  commit(covering, spent);
  return {};
}

void MemoryCluster::terminate(const ObjectPtr& current, Grace grace) {
  const kube::PodPtr pod = current->kind == Kind::kPod ? kube::as<kube::Pod>(current) : nullptr;
  const bool waitsForKubelet = pod && grace == Grace::kDefault && pod->isBound() &&
                               !pod->isFinished() && pod->spec->terminationGracePeriod > Duration();
  if (!waitsForKubelet) {
    commit(current, nullptr);
  } else if (!pod->meta.deleted) {
    const auto terminating = kube::copyOf(*pod);
    terminating->meta.deleted = clock_->now() + pod->spec->terminationGracePeriod;
    commit(current, terminating);
  }
}

void MemoryCluster::commit(const ObjectPtr& before, const std::shared_ptr<kube::Object>& after) {
  const kube::Object& object = after ? *after : *before;
  Shelf& shelf = shelves_[object.kind];
  if (after) {
    after->meta.resourceVersion = std::to_string(++version_);
    shelf.objects.insert(Slot{after}).first->object = after;
  } else {
    shelf.objects.erase(object.meta);
  }
  lastChange_ = clock_->now();
  // A watcher that comes later learns of this write from its first listing.
  clock_->post(
      lifetime_.guard([&shelf, count = shelf.watchers.size(), before, now = ObjectPtr(after)] {
        for (std::size_t i = 0; i < count; ++i) shelf.watchers[i](before, now);
      }));
}

void MemoryCluster::answer(Done done, Status status) {
  if (is(done, ignoreStatus)) return;
  clock_->post([done = std::move(done), status = std::move(status)] { done(status); });
}

void MemoryCluster::answer(Reply reply, Status status, ObjectPtr object) {
  if (is(reply, ignoreReply)) return;
  clock_->post([reply = std::move(reply), status = std::move(status), object = std::move(object)] {
    reply(status, object);
  });
}

}  // namespace gpuscale::kwok
