#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "kwok/api/rest_client.h"

namespace gpuscale::kwok {

/// One kind's objects, kept up to date from an API server, for any number of watchers.
///
/// It lists, and then watches from where the list ended. A stream that ends is resumed. If the
/// server has forgotten that point, it lists again and reports the differences.
class Watch {
 public:
  Watch(Clock& clock, RestClient& rest, kube::Kind kind);

  void add(Watcher watcher);

  /// Calls `done` with the outcome of the first list.
  void whenSynced(Done done);

  [[nodiscard]] kube::ObjectPtr find(const kube::Key& key) const;

 private:
  void connect();
  void takeListing(const Status& answer, const RestClient::Listing& listing);
  void takeData(const std::string& data);
  bool takeLine(std::string_view& stream);
  bool takeFrame(std::string_view& stream);
  /// False for an event that changes no object.
  bool advance(const std::string& type, const std::string& resourceVersion);
  void retryAfter(const Status& failure);
  void set(const kube::Key& key, const kube::ObjectPtr& after);

  Clock* clock_;
  RestClient* rest_;
  kube::Kind kind_;
  std::map<kube::Key, kube::ObjectPtr> objects_;
  std::deque<Watcher> watchers_;
  std::optional<Status> firstList_;
  std::vector<Done> waitingForSync_;
  std::string resourceVersion_;  // Empty when a list is needed.
  std::string unread_;
  int failures_ = 0;
  Timer reconnect_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
