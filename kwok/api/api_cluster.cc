#include "kwok/api/api_cluster.h"

#include "base/document/writer.h"
#include "kube/codec/codec.h"
#include "kube/codec/envelope.h"
#include "kwok/api/watch.h"

namespace gpuscale::kwok {
namespace {

using kube::Kind;

/// Keeps a request from hitting another object that has since taken the name.
Value preconditionsFor(const kube::Object& object) {
  return Value::map({{"uid", object.meta.uid}}).withoutEmpty();
}

class ApiCluster final : public Cluster {
 public:
  ApiCluster(RealClock& clock, ApiConfig config, Warnings* warnings, CallObserver observer)
      : clock_(&clock), rest_(clock, std::move(config), warnings, std::move(observer)) {}

  void watch(Kind kind, Watcher watcher) override {
    watches_.try_emplace(kind, *clock_, rest_, kind).first->second.add(std::move(watcher));
  }

  void whenSynced(Done done) override {
    const Done oneDone = joinAll(watches_.size() + 1, std::move(done));
    for (auto& [kind, watch] : watches_) watch.whenSynced(oneDone);
    clock_->post([oneDone] { oneDone({}); });
  }

  [[nodiscard]] kube::ObjectPtr cached(Kind kind, const kube::Key& key) const override {
    const auto watch = watches_.find(kind);
    return watch == watches_.end() ? nullptr : watch->second.find(key);
  }

  void version(VersionReply reply) override { rest_.version(std::move(reply)); }

  void get(Kind kind, const kube::Key& key, Reply reply) override {
    rest_.call(kind, {.path = RestClient::pathOf(kind, key)}, std::move(reply));
  }

  void list(Kind kind, ListReply reply) override {
    rest_.list(
        kind, [reply = std::move(reply)](const Status& status, const RestClient::Listing& listing) {
          reply(status, listing.objects);
        });
  }

  void create(std::shared_ptr<kube::Object> object, Reply reply) override {
    post(object, "", std::move(reply));
  }

  void dryRunCreate(const kube::ObjectPtr& object, Reply reply) override {
    post(object, "?dryRun=All", std::move(reply));
  }

  void update(const kube::ObjectPtr& before, std::shared_ptr<kube::Object> after, Part part,
              Reply reply) override {
    Value patch = mergePatch(kube::encode(*before), kube::encode(*after));
    if (const std::string& version = before->meta.resourceVersion; !version.empty())
      patch.entry("metadata").entry("resourceVersion") = version;
    rest_.call(before->kind,
               {"PATCH", pathOf(*before) + (part == Part::kStatus ? "/status" : ""),
                toCompactJson(patch), "application/merge-patch+json"},
               std::move(reply));
  }

  void remove(const kube::Object& object, Grace grace, Done done) override {
    Value options = Value::map(
        {{"preconditions", preconditionsFor(object)}, {"propagationPolicy", "Background"}});
    if (grace == Grace::kNone) options.add("gracePeriodSeconds", 0);
    rest_.call({"DELETE", pathOf(object), toCompactJson(options)}, std::move(done));
  }

  void bind(const kube::Pod& pod, const std::string& nodeName, Done done) override {
    const Value binding =
        Value::map({{"apiVersion", "v1"},
                    {"kind", "Binding"},
                    {"metadata", Value::map({{"name", pod.meta.name}, {"uid", pod.meta.uid}})},
                    {"target", Value::map({{"kind", "Node"}, {"name", nodeName}})}});
    rest_.call({"POST", pathOf(pod) + "/binding", toCompactJson(binding)}, std::move(done));
  }

  void evict(const kube::Pod& pod, Done done) override {
    const Value eviction =
        Value::map({{"apiVersion", "policy/v1"},
                    {"kind", "Eviction"},
                    {"metadata", Value::map({{"name", pod.meta.name}})},
                    {"deleteOptions", Value::map({{"preconditions", preconditionsFor(pod)}})}});
    HttpRequest request{"POST", pathOf(pod) + "/eviction", toCompactJson(eviction)};
    request.triesWhenBusy = 1;  // Here a 429 is a disruption budget's answer.
    rest_.call(std::move(request), std::move(done));
  }

 private:
  static std::string pathOf(const kube::Object& object) {
    return RestClient::pathOf(object.kind, object.key());
  }

  void post(const kube::ObjectPtr& object, const char* query, Reply reply) {
    HttpRequest request{"POST", RestClient::pathOf(object->kind, {object->meta.ns, ""}) + query};
    if (object->kind == Kind::kNode) {
      request.body = kube::envelopeOf(*kube::as<kube::Node>(object));
      request.contentType = kube::kProtobuf;
    } else {
      request.body = toCompactJson(kube::encode(*object));
    }
    rest_.call(object->kind, std::move(request), std::move(reply));
  }

  Clock* clock_;
  RestClient rest_;
  std::map<Kind, Watch> watches_;
};

}  // namespace

std::unique_ptr<Cluster> connectToApiServer(RealClock& clock, ApiConfig config, Warnings* warnings,
                                            CallObserver observer) {
  return std::make_unique<ApiCluster>(clock, std::move(config), warnings, std::move(observer));
}

}  // namespace gpuscale::kwok
