#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "kwok/api/rest_client.h"
#include "simulator/live/waiter.h"
#include "simulator/scenario/scenario.h"
#include "simulator/scenario/stage.h"

namespace gpuscale::simulator {

/// Plays on a real cluster, one request after another. It changes and deletes only what it has
/// made.
class ApiStage final : public Stage {
 public:
  /// The references must outlive it. Throws InputError for what can't be played on a cluster.
  ApiStage(kwok::RealClock& clock, Waiter& waiter, const kwok::ApiConfig& api,
           const Scenario& scenario);

  /// Makes the namespaces that are missing, and the scenario's `cluster`. Throws SystemError if an
  /// object of the scenario is there already, unless it is of a kind that a whole cluster shares.
  void prepare(Warnings& warnings);

  void put(const kube::ObjectPtr& manifest) override;
  std::string start(const kube::ObjectPtr& manifest, std::string name,
                    const kube::StringMap::Entries& annotations) override;
  bool scale(const kube::ObjectId& id, std::int64_t replicas) override;
  void remove(const kube::ObjectId& id) override;

  /// True if all requests have been answered. Throws for one that has failed: InputError if the
  /// cluster has refused the manifest, and otherwise SystemError.
  [[nodiscard]] bool checkIdle() const;

  /// Asks for all that it has made to be deleted. Throws SystemError.
  void removeAll();
  /// True once all of that is gone.
  bool isClear();

 private:
  struct Request {
    kube::ObjectId id;
    kwok::HttpRequest http;
  };

  [[nodiscard]] Value documentOf(const kube::ObjectPtr& manifest) const;
  bool exists(const std::string& path);
  void makeNamespace(const std::string& name);
  void enqueue(const kube::ObjectId& id, kwok::HttpRequest request);
  void sendNext();

  Waiter* waiter_;
  kwok::RestClient rest_;
  const Scenario* scenario_;
  kube::Manifests manifests_;  // Of `cluster`, and of all steps.
  std::set<std::string> namespaces_;
  std::set<kube::ObjectId> borrowed_;  // They were there before, and stay as they are.
  std::set<kube::ObjectId> standing_;  // As far as the steps go.
  std::set<std::string> made_;         // The paths of what may be on the cluster through this run.
  std::deque<Request> queue_;          // The first is under way.
  kwok::Status failure_;
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
