#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kwok/cluster/cluster.h"
#include "provider/instances/record.h"

namespace gpuscale::provider {

/// Keeps one Record in a ConfigMap.
///
/// An edit is acknowledged only once it is written. Edits that arrive during a write go out
/// together in the next, so a hundred concurrent deletions cost two or three writes.
class RecordStore {
 public:
  /// Changes the record, or fails and leaves it as it was. It may be called more than once.
  using Edit = std::function<kwok::Status(Record&)>;

  /// `onReplaced` is called when the record has changed other than by an acknowledged edit.
  RecordStore(kwok::Cluster& cluster, kube::Key key, std::function<void()> onReplaced);

  /// Reads the record. If there is none, stores `initial`.
  void open(Record initial, kwok::Done done);

  /// As last read or written.
  [[nodiscard]] const Record& record() const { return record_; }

  /// What is being written, if anything is.
  [[nodiscard]] const std::optional<Record>& draft() const { return draft_; }

  void edit(Edit edit, kwok::Done done);

 private:
  struct Waiting {
    Edit edit;
    kwok::Done done;
    kwok::Status status;
  };

  void read(kwok::Done done);
  void write(const Record& record, kwok::Done done);
  void commitBatch(int triesLeft);
  void finishBatch(const kwok::Status& status);

  kwok::Cluster* cluster_;
  kube::Key key_;
  std::function<void()> onReplaced_;
  kube::ObjectPtr stored_;  // Null while the cluster has none.
  Record record_;
  std::optional<Record> draft_;
  std::vector<Waiting> batch_;
  std::vector<Waiting> queued_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
