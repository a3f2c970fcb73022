#include "provider/instances/record_store.h"

#include <fmt/format.h>

#include "kube/small_kinds.h"

namespace gpuscale::provider {
namespace {

using kwok::Done;
using kwok::Status;

constexpr int kTries = 4;

/// Holds the version that a write replaced, which makes each write differ from the last.
constexpr const char* kReplacesAnnotation = "gpuscale/replaces";

bool isStale(const Status& status) {
  return status.code == Status::Code::kConflict || status.code == Status::Code::kAlreadyExists ||
         status.code == Status::Code::kNotFound;
}

bool holdsTheSame(const kube::ObjectPtr& stored, const kube::ConfigMap& sent) {
  return stored && kube::as<kube::ConfigMap>(stored)->data == sent.data &&
         stored->meta.annotations.get(kReplacesAnnotation) ==
             sent.meta.annotations.get(kReplacesAnnotation);
}

}  // namespace

RecordStore::RecordStore(kwok::Clock& clock, kwok::Cluster& cluster, kube::Key key, bool isDurable,
                         std::function<void()> onReplaced)
    : clock_(&clock),
      cluster_(&cluster),
      key_(std::move(key)),
      isDurable_(isDurable),
      onReplaced_(std::move(onReplaced)),
      settle_(clock, [this] { edit([](const Record&) { return Status(); }, kwok::ignoreStatus); }) {
}

void RecordStore::open(Record initial, const std::function<void(Record&)>& prepare,
                       const Done& done) {
  record_ = std::move(initial);
  read([this, prepare, done](const Status& status) {
    if (!status.ok()) return done(status);
    commitOpening(prepare, kTries, done);
  });
}

void RecordStore::edit(Edit edit, Done done) {
  queued_.push_back({std::move(edit), std::move(done)});
  if (!batch_.empty()) return;
  batch_ = std::exchange(queued_, {});
  commitBatch(kTries);
}

void RecordStore::read(Done done) {
  const auto take = [this, done = std::move(done)](const Status& status,
                                                   const kube::ObjectPtr& found) {
    if (!status.ok()) {
      if (status.code == Status::Code::kNotFound) stored_ = nullptr;
      done(status.ignoringNotFound());
    } else if (auto record = Record::decode(kube::as<kube::ConfigMap>(found)->data)) {
      stored_ = found;
      record_ = *std::move(record);
      done({});
    } else {
      done({Status::Code::kInvalid,
            fmt::format("ConfigMap {} is damaged, or was written by a later gpuscale; delete it to "
                        "start from the group's nodes",
                        key_.toString())});
    }
  };
  cluster_->get(kube::Kind::kConfigMap, key_, lifetime_.guard(take));
}

/// If the ConfigMap is not as it was last seen, it is read, and `startOver` is called in place of
/// `done`, with the tries that are left.
void RecordStore::write(const Record& record, int triesLeft, Done done,
                        std::function<void(int)> startOver) {
  const auto map = stored_ ? kube::copyOf(*kube::as<kube::ConfigMap>(stored_))
                           : std::make_shared<kube::ConfigMap>();
  map->meta.ns = key_.ns;
  map->meta.name = key_.name;
  map->meta.annotations.erase(kReplacesAnnotation);
  if (stored_) map->meta.annotations.set(kReplacesAnnotation, stored_->meta.resourceVersion);
  if (isDurable_) map->data = record.encode();
  const auto reread = [this, map, triesLeft, done,
                       startOver = std::move(startOver)](const Status& status) {
    // HTTP clients send a request again when a connection drops. It may then collide with itself.
    if (!status.ok() || holdsTheSame(stored_, *map)) return done(status);
    startOver(triesLeft - 1);
  };
  const auto written = lifetime_.guard(
      [this, sent = std::make_shared<Record>(record), triesLeft, reread, done = std::move(done)](
          const Status& status, const kube::ObjectPtr& object) {
        if (isStale(status) && triesLeft > 1) return read(reread);
        if (status.ok()) {
          stored_ = object;
          record_ = std::move(*sent);
        }
        done(status);
      });
  if (stored_) {
    cluster_->update(stored_, map, kwok::Cluster::Part::kMetadataAndSpec, written);
  } else {
    map->meta.labels.set("app.kubernetes.io/managed-by", "gpuscale");
    cluster_->create(map, written);
  }
}

void RecordStore::commitOpening(const std::function<void(Record&)>& prepare, int triesLeft,
                                const Done& done) {
  Record prepared = record_;
  prepare(prepared);
  write(prepared, triesLeft, done,
        [this, prepare, done](int tries) { commitOpening(prepare, tries, done); });
}

void RecordStore::commitBatch(int triesLeft) {
  Record& draft = draft_.emplace(record_);
  bool anyApplies = false;
  for (Waiting& waiting : batch_) {
    waiting.status = waiting.edit(draft);
    anyApplies = anyApplies || waiting.status.ok();
  }
  if (!anyApplies) return finishBatch({});
  const auto written = [this](const Status& status) {
    if (status.ok()) settle_.cancel();
    if (status.code == Status::Code::kUnavailable || isStale(status))
      settle_.runBy(clock_->now() + std::chrono::seconds(1));
    finishBatch(status);
  };
  write(draft, triesLeft, written, [this](int tries) {
    onReplaced_();
    commitBatch(tries);
  });
}

void RecordStore::finishBatch(const Status& status) {
  draft_.reset();
  // Whatever went wrong with the write is the store's failure, not the caller's.
  const Status stored = status.ok() ? status
                                    : Status{Status::Code::kUnavailable,
                                             "the change was not stored: " + status.message};
  for (const Waiting& waiting : batch_) waiting.done(waiting.status.ok() ? stored : waiting.status);
  batch_ = std::exchange(queued_, {});
  if (!batch_.empty()) commitBatch(kTries);
}

}  // namespace gpuscale::provider
