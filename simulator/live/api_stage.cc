#include "simulator/live/api_stage.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/document/writer.h"
#include "base/error.h"
#include "kube/codec/codec.h"
#include "kube/names.h"
#include "kube/volcano.h"
#include "simulator/live/manifest.h"
#include "simulator/result/recorder.h"

namespace gpuscale::simulator {
namespace {

using kube::Kind;
using kwok::RestClient;
using kwok::Status;

constexpr const char* kInBackground = R"({"propagationPolicy": "Background"})";

std::string describeObject(const kube::ObjectId& id) {
  return fmt::format("{} {}", kube::infoOf(id.kind).name, id.key.toString());
}

std::string pathOf(const kube::ObjectId& id) {
  return RestClient::pathOf(id.kind, id.key);
}

bool isSharedByAll(Kind kind) {
  return kind == Kind::kPriorityClass || kind == Kind::kDeviceClass ||
         kind == Kind::kStorageClass || kind == Kind::kConfigMap;
}

bool isBoundToNodes(const kube::ObjectPtr& object) {
  if (object->kind == Kind::kVolcanoJob) {
    return std::ranges::any_of(kube::as<kube::VolcanoJob>(object)->tasks,
                               [](const auto& task) { return !task.pod.nodeName.empty(); });
  }
  return object->kind == Kind::kNode || object->kind == Kind::kResourceSlice ||
         (object->kind == Kind::kPod && kube::as<kube::Pod>(object)->isBound()) ||
         (kube::isWorkload(object->kind) &&
          !kube::as<kube::Workload>(object)->pod.nodeName.empty());
}

}  // namespace

ApiStage::ApiStage(kwok::RealClock& clock, Waiter& waiter, const kwok::ApiConfig& api,
                   const Scenario& scenario)
    : waiter_(&waiter),
      rest_(clock, api, nullptr, {}),
      scenario_(&scenario),
      manifests_(scenario.cluster) {
  for (const Step& step : scenario.steps) {
    if (const auto* apply = std::get_if<Apply>(&step.action))
      manifests_.insert(manifests_.end(), apply->objects.begin(), apply->objects.end());
  }
  for (const auto& object : manifests_) {
    if (isBoundToNodes(object) || !object->meta.owners.empty()) {
      throw InputError(fmt::format(
          "{}: {} is of a dump, and a live run can't restore nodes, bound pods or owned objects",
          scenario.name, describeObject(kube::idOf(*object))));
    }
    if (!object->meta.ns.empty()) namespaces_.insert(object->meta.ns);
  }
}

void ApiStage::prepare(Warnings& warnings) {
  for (const auto& object : manifests_) {
    const kube::ObjectId id = kube::idOf(*object);
    if (!exists(pathOf(id))) continue;
    if (!isSharedByAll(id.kind))
      throw SystemError(fmt::format("the cluster has {} already, and a live run replaces nothing",
                                    describeObject(id)));
    borrowed_.insert(id);
    warnings.add(
        fmt::format("the cluster has {} already; it is used as it is", describeObject(id)));
  }
  for (const std::string& name : namespaces_) makeNamespace(name);
  for (const auto& object : scenario_->cluster) put(object);
  waiter_->until([this] { return checkIdle(); });
}

bool ApiStage::exists(const std::string& path) {
  const Status status =
      waiter_->forCall([&](kwok::Done done) { rest_.call({.path = path}, std::move(done)); });
  if (!status.ignoringNotFound().ok())
    throw SystemError("cannot use the cluster: " + status.message);
  return status.ok();
}

void ApiStage::makeNamespace(const std::string& name) {
  const std::string path = "/api/v1/namespaces/" + kwok::escapeForUrl(name);
  if (exists(path)) return;
  const Value metadata =
      Value::map({{"name", name}, {"labels", Value::map({{kScenarioLabel, "true"}})}});
  made_.insert(path);
  waiter_->forSuccess("make the namespace " + name, [&](kwok::Done done) {
    rest_.call({"POST", "/api/v1/namespaces", toCompactJson(Value::map({{"metadata", metadata}}))},
               std::move(done));
  });
  // Pods are refused until the controllers have made this.
  waiter_->until([&] { return exists(path + "/serviceaccounts/default"); },
                 std::chrono::seconds(30));
}

/// A trace's task has no file.
Value ApiStage::documentOf(const kube::ObjectPtr& manifest) const {
  const auto original = scenario_->originals.find(manifest);
  return original != scenario_->originals.end() ? original->second : kube::encode(*manifest);
}

void ApiStage::put(const kube::ObjectPtr& manifest) {
  const kube::ObjectId id = kube::idOf(*manifest);
  if (borrowed_.contains(id)) return;
  standing_.insert(id);
  enqueue(id, {"PATCH", pathOf(id) + "?fieldManager=gpuscale&force=true",
               toCompactJson(liveManifest(*manifest, documentOf(manifest), id.key.name, {})),
               "application/apply-patch+yaml"});
}

std::string ApiStage::start(const kube::ObjectPtr& manifest, std::string name,
                            const kube::StringMap::Entries& annotations) {
  if (!kube::isDnsLabel(name)) name = nearestValidName(name);
  kube::ObjectId id{manifest->kind, {manifest->meta.ns, name}};
  for (int suffix = 2; standing_.contains(id) || made_.contains(pathOf(id)); ++suffix)
    id.key.name = fmt::format("{}-r{}", nearestValidName(name), suffix);
  standing_.insert(id);
  enqueue(id,
          {"POST", pathOf({id.kind, {id.key.ns, ""}}),
           toCompactJson(liveManifest(*manifest, documentOf(manifest), id.key.name, annotations))});
  return id.key.name;
}

bool ApiStage::scale(const kube::ObjectId& id, std::int64_t replicas) {
  if (!standing_.contains(id)) return false;
  enqueue(id, {"PATCH", pathOf(id), fmt::format(R"({{"spec": {{"replicas": {}}}}})", replicas),
               "application/merge-patch+json"});
  return true;
}

void ApiStage::remove(const kube::ObjectId& id) {
  if (standing_.erase(id) > 0) enqueue(id, {"DELETE", pathOf(id), kInBackground});
}

void ApiStage::enqueue(const kube::ObjectId& id, kwok::HttpRequest request) {
  if (!failure_.ok()) return;
  queue_.push_back({id, std::move(request)});
  if (queue_.size() == 1) sendNext();
}

void ApiStage::sendNext() {
  if (queue_.empty()) return;
  rest_.call(queue_.front().http, lifetime_.guard([this](const Status& answer) {
    const auto [id, request] = std::move(queue_.front());
    queue_.pop_front();
    // With no answer, it may have been made all the same.
    if (answer.ok() || answer.code == Status::Code::kUnavailable) made_.insert(pathOf(id));
    if (answer.ok() || (request.method == "DELETE" && answer.ignoringNotFound().ok()))
      return sendNext();
    failure_ = {answer.code,
                fmt::format("the cluster did not take {}: {}", describeObject(id), answer.message)};
    queue_.clear();
  }));
}

bool ApiStage::checkIdle() const {
  if (failure_.code == Status::Code::kInvalid)
    throw InputError(scenario_->name + ": " + failure_.message);
  if (!failure_.ok()) throw SystemError(failure_.message);
  return queue_.empty();
}

void ApiStage::removeAll() {
  queue_.resize(std::min<std::size_t>(queue_.size(), 1));
  waiter_->until([this] { return queue_.empty(); });
  std::vector<std::string> paths(made_.rbegin(), made_.rend());
  for (const auto& object : manifests_) {
    if (object->kind != Kind::kStatefulSet || !made_.contains(pathOf(kube::idOf(*object))))
      continue;
    paths.push_back(
        fmt::format("{}?labelSelector={}",
                    RestClient::pathOf(Kind::kPersistentVolumeClaim, {object->meta.ns, ""}),
                    kwok::escapeForUrl(kScenarioLabel)));
  }
  for (const std::string& path : paths) {
    waiter_->forSuccess("delete " + path, [&](const kwok::Done& done) {
      rest_.call({"DELETE", path, kInBackground}, kwok::ignoringNotFound(done));
    });
  }
}

bool ApiStage::isClear() {
  while (!made_.empty() && !exists(*made_.begin())) made_.erase(made_.begin());
  return made_.empty();
}

}  // namespace gpuscale::simulator
