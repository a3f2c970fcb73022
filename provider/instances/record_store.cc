#include "provider/instances/record_store.h"

#include <fmt/format.h>

#include "kube/small_kinds.h"

namespace gpuscale::provider {

using kwok::Done;
using kwok::Status;

constexpr int kTries = 3;

RecordStore::RecordStore(kwok::Cluster& cluster, kube::Key key, std::function<void()> onReplaced)
    : cluster_(&cluster), key_(std::move(key)), onReplaced_(std::move(onReplaced)) {}

void RecordStore::open(Record initial, Done done) {
  record_ = std::move(initial);
  read([this, done = std::move(done)](const Status& status) {
    if (status.ok() && !stored_) {
      write(record_, done);
    } else {
      done(status);
    }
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
      done({Status::Code::kUnavailable,
            fmt::format("ConfigMap {} is damaged, or was written by a later gpuscale; delete it to "
                        "start from the group's nodes",
                        key_.toString())});
    }
  };
  cluster_->get(kube::Kind::kConfigMap, key_, lifetime_.guard(take));
}

void RecordStore::write(const Record& record, Done done) {
  auto map = stored_ ? kube::copyOf(*kube::as<kube::ConfigMap>(stored_))
                     : std::make_shared<kube::ConfigMap>();
  map->meta.ns = key_.ns;
  map->meta.name = key_.name;
  map->data = record.encode();
  const auto written = lifetime_.guard(
      [this, done = std::move(done)](const Status& status, const kube::ObjectPtr& object) {
        if (status.ok()) stored_ = object;
        done(status);
      });
  if (stored_) {
    cluster_->update(stored_, map, kwok::Cluster::Part::kMetadataAndSpec, written);
  } else {
    map->meta.labels.set("app.kubernetes.io/managed-by", "gpuscale");
    cluster_->create(map, written);
  }
}

void RecordStore::commitBatch(int triesLeft) {
  Record& draft = draft_.emplace(record_);
  bool anyApplies = false;
  for (Waiting& waiting : batch_) {
    waiting.status = waiting.edit(draft);
    anyApplies = anyApplies || waiting.status.ok();
  }
  if (!anyApplies) {
    finishBatch({});
    return;
  }
  write(draft, [this, triesLeft](const Status& status) {
    if (status.ok() && draft_) record_ = *draft_;
    // Someone else wrote or deleted it, or an earlier write took effect though it seemed to fail.
    const bool isStale = status.code == Status::Code::kConflict ||
                         status.code == Status::Code::kAlreadyExists ||
                         status.code == Status::Code::kNotFound;
    if (!isStale || triesLeft == 1) {
      finishBatch(status);
      return;
    }
    read([this, triesLeft](const Status& reread) {
      if (reread.ok()) {
        onReplaced_();
        commitBatch(triesLeft - 1);
      } else {
        finishBatch(reread);
      }
    });
  });
}

void RecordStore::finishBatch(const Status& status) {
  draft_.reset();
  // Whatever went wrong with the write is the store's failure, not the caller's.
  const Status stored = status.ok() ? status
                                    : Status{Status::Code::kUnavailable,
                                             "the size was not stored: " + status.message};
  for (const Waiting& waiting : batch_) waiting.done(waiting.status.ok() ? stored : waiting.status);
  batch_ = std::exchange(queued_, {});
  if (!batch_.empty()) commitBatch(kTries);
}

}  // namespace gpuscale::provider
