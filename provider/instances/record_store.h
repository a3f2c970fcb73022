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
///
/// Every write changes the ConfigMap's version, and so shuts out any earlier one that is still on
/// its way. One is made on opening, against an earlier daemon's, and one after a write that got no
/// answer. From then on the cluster and the memory agree.
class RecordStore {
 public:
  /// Changes the record, or fails and leaves it as it was. It may be called more than once.
  using Edit = std::function<kwok::Status(Record&)>;

  /// `onReplaced` is called when the record has changed other than by an acknowledged edit.
  /// Unless `isDurable`, the writes carry no data: encoding takes as long as the group is large.
  RecordStore(kwok::Clock& clock, kwok::Cluster& cluster, kube::Key key, bool isDurable,
              std::function<void()> onReplaced);

  /// Reads the record, or takes `initial` if there is none, and stores what `prepare` makes of it.
  /// Fails with kInvalid if the ConfigMap is damaged.
  void open(Record initial, const std::function<void(Record&)>& prepare, const kwok::Done& done);

  /// As last read or written.
  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const kube::ObjectPtr& configMap() const { return stored_; }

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
  void write(const Record& record, int triesLeft, kwok::Done done,
             std::function<void(int)> startOver);
  void commitOpening(const std::function<void(Record&)>& prepare, int triesLeft,
                     const kwok::Done& done);
  void commitBatch(int triesLeft);
  void finishBatch(const kwok::Status& status);

  kwok::Clock* clock_;
  kwok::Cluster* cluster_;
  kube::Key key_;
  bool isDurable_;
  std::function<void()> onReplaced_;
  kube::ObjectPtr stored_;  // Null while the cluster has none.
  Record record_;
  std::optional<Record> draft_;
  std::vector<Waiting> batch_;
  std::vector<Waiting> queued_;
  kwok::Timer settle_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::provider
