#include "kwok/api/watch.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"
#include "kube/codec/envelope.h"

namespace gpuscale::kwok {

using namespace std::chrono_literals;
using kube::ObjectPtr;

Watch::Watch(Clock& clock, RestClient& rest, kube::Kind kind)
    : clock_(&clock), rest_(&rest), kind_(kind), reconnect_(clock, [this] { connect(); }) {
  connect();
}

void Watch::add(Watcher watcher) {
  clock_->post(lifetime_.guard([this, watcher = std::move(watcher)] {
    for (const auto& [key, object] : objects_) watcher(nullptr, object);
    watchers_.push_back(watcher);
  }));
}

void Watch::whenSynced(Done done) {
  // Posted, so that it comes after the watchers that were added before it.
  clock_->post(lifetime_.guard([this, done = std::move(done)] {
    if (firstList_) {
      done(*firstList_);
    } else {
      waitingForSync_.push_back(done);
    }
  }));
}

ObjectPtr Watch::find(const kube::Key& key) const {
  const auto found = objects_.find(key);
  return found == objects_.end() ? nullptr : found->second;
}

void Watch::connect() {
  if (resourceVersion_.empty()) {
    rest_->list(kind_, [this](const Status& status, const RestClient::Listing& listing) {
      takeListing(status, listing);
    });
    return;
  }
  // The server ends the stream before the client's timeout, which is for a connection that died.
  constexpr auto kStreamLength = 300s;
  unread_.clear();
  rest_->send(
      {.path = fmt::format(
           "{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
           RestClient::pathOf(kind_, {}), kStreamLength.count(), escapeForUrl(resourceVersion_)),
       .accept = RestClient::acceptFor(kind_),
       .timeout = kStreamLength + 30s,
       .onData = [this](const std::string& data) { takeData(data); },
       .onDone =
           [this](const HttpResponse& response) {
             // An answer that is an error may be about the version, as after a restore.
             if (response.status >= 400 && response.status != 429) resourceVersion_.clear();
             retryAfter(RestClient::statusOf(response));
           }});
}

void Watch::takeListing(const Status& answer, const RestClient::Listing& listing) {
  const Status status = answer.ignoringNotFound();  // A kind that is not served has no objects.
  if (status.ok()) {
    std::map<kube::Key, ObjectPtr> vanished = objects_;
    for (const ObjectPtr& object : listing.objects) {
      vanished.erase(object->key());
      set(object->key(), object);
    }
    for (const auto& [key, object] : vanished) set(key, nullptr);
    resourceVersion_ = listing.resourceVersion;
    reconnect_.runBy(clock_->now() + (answer.ok() ? 0min : 1min));
  } else {
    retryAfter(status);
  }
  if (!firstList_ || status.ok()) firstList_ = status;
  for (const Done& done : std::exchange(waitingForSync_, {})) done(status);
}

void Watch::takeData(const std::string& data) {
  unread_ += data;
  std::string_view rest = unread_;
  // A frame starts with its length, which is far too small to look like text.
  for (bool goesOn = true; goesOn && !rest.empty();)
    goesOn = rest.front() <= '\x08' ? takeFrame(rest) : takeLine(rest);
  unread_.erase(0, unread_.size() - rest.size());
}

bool Watch::takeLine(std::string_view& stream) {
  const std::size_t end = stream.find('\n');
  if (end == std::string_view::npos) return false;
  try {
    const Document document = rest_->parse(stream.substr(0, end));
    const Field object = Field(document)["object"];
    const Field metadata = object["metadata"];
    const std::string type = Field(document)["type"].string();
    if (advance(type, metadata["resourceVersion"].stringOr(""))) {
      set({metadata["namespace"].stringOr(""), metadata["name"].string()},
          type == "DELETED" ? nullptr : RestClient::tryDecode(kind_, object));
    }
  } catch (const InputError& error) {
    log::warning(fmt::format("an event is left out: {}", error.what()));
  }
  stream.remove_prefix(end + 1);
  return true;
}

bool Watch::takeFrame(std::string_view& stream) {
  const std::optional<kube::NodeEvent> event = kube::takeNodeEvent(stream);
  if (!event) return false;
  if (!event->node && event->type != "ERROR") {
    log::warning("an event is left out: it holds no Node that can be read");
  } else if (advance(event->type, event->node ? event->node->meta.resourceVersion : "")) {
    set(event->node->key(), event->type == "DELETED" ? nullptr : event->node);
  }
  return true;
}

bool Watch::advance(const std::string& type, const std::string& resourceVersion) {
  if (type == "ERROR") {
    resourceVersion_.clear();  // The server ends the stream next.
    return false;
  }
  resourceVersion_ = resourceVersion;
  failures_ = 0;
  return type != "BOOKMARK";
}

void Watch::retryAfter(const Status& failure) {
  if (failure.ok()) {
    failures_ = 0;
  } else if (failures_++ == 0 && firstList_) {
    log::warning(fmt::format("lost the watch on {}, and will try again: {}",
                             kube::infoOf(kind_).plural, failure.message));
  }
  reconnect_.runBy(clock_->now() + 100ms * (1U << std::min<unsigned>(failures_, 5)));
}

void Watch::set(const kube::Key& key, const ObjectPtr& after) {
  ObjectPtr before = find(key);
  if (before && after && before->meta.uid != after->meta.uid) {
    set(key, nullptr);
    before = nullptr;
  }
  const auto versionOf = [](const ObjectPtr& object) {
    return object ? std::string_view(object->meta.resourceVersion) : std::string_view();
  };
  if (versionOf(before) == versionOf(after)) return;
  if (after) {
    objects_[key] = after;
  } else {
    objects_.erase(key);
  }
  for (const Watcher& watcher : watchers_) watcher(before, after);
}

}  // namespace gpuscale::kwok
