// One table of cases, which both sides of the cluster seam must pass.

#include <fmt/format.h>

#include "kube/disruption_budget.h"
#include "kube/small_kinds.h"
#include "kube/workload.h"
#include "test/kwok/connection.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;
using kube::ObjectPtr;
using kwok::Cluster;
using Code = kwok::Status::Code;
using Grace = Cluster::Grace;
using Part = Cluster::Part;

std::shared_ptr<kube::ConfigMap> configMap(const std::string& name,
                                           const std::string& value = "v") {
  auto map = std::make_shared<kube::ConfigMap>();
  map->meta = {.name = name, .ns = "default"};
  map->data = {{"key", value}};
  return map;
}

template <typename T>
std::shared_ptr<const T> must(const Connection::Answer& answer) {
  if (!answer.status.ok()) throw std::runtime_error(answer.status.message);
  return kube::as<T>(answer.object);
}

template <typename T>
std::shared_ptr<const T> create(Connection& cluster, const std::shared_ptr<T>& object) {
  return must<T>(cluster.call(&Cluster::create, object));
}

template <typename T>
std::shared_ptr<const T> reread(Connection& cluster, const T& object) {
  return kube::as<T>(cluster.call(&Cluster::get, object.kind, object.key()).object);
}

kube::PodPtr runningPod(Connection& cluster, const std::string& name) {
  const auto bound = create(
      cluster, parse<kube::Pod>(pod(name, "", {"nodeName: n", "labels: {app: " + name + "}"})));
  const auto running = kube::copyOf(*bound);
  running->phase = kube::Phase::kRunning;
  running->started = bound->meta.created;
  running->conditions = {{.type = "Ready", .status = "True"}};
  return must<kube::Pod>(cluster.call(&Cluster::update, bound, running, Part::kStatus));
}

void createStampsAnObjectAndRefusesATakenName(Connection& cluster) {
  const auto made = create(cluster, configMap("once", "a \"text\"\nwith é"));
  EXPECT_NE(made->meta.uid, "");
  EXPECT_NE(made->meta.resourceVersion, "");
  EXPECT_NE(made->meta.created, Time());
  EXPECT_EQ(reread(cluster, *made)->data.get("key"), "a \"text\"\nwith é");
  EXPECT_EQ(cluster.call(&Cluster::create, configMap("once")).status.code, Code::kAlreadyExists);
}

void whatIsNotThereIsNotFound(Connection& cluster) {
  const auto gone = create(cluster, configMap("gone"));
  EXPECT_EQ(cluster.call(&Cluster::remove, *gone, Grace::kDefault).status.code, Code::kOk);
  EXPECT_EQ(cluster.call(&Cluster::remove, *gone, Grace::kDefault).status.code, Code::kNotFound);
  EXPECT_EQ(
      cluster.call(&Cluster::update, gone, kube::copyOf(*gone), Part::kMetadataAndSpec).status.code,
      Code::kNotFound);
  EXPECT_EQ(
      cluster.call(&Cluster::get, Kind::kConfigMap, kube::Key{"default", "a?b#c"}).status.code,
      Code::kNotFound);
}

void aStaleWriteIsAConflict(Connection& cluster) {
  const auto first = create(cluster, configMap("contended"));
  const auto edit = [&](const char* key) {
    const auto edited = kube::copyOf(*first);
    edited->data = {{key, "new"}};
    return cluster.call(&Cluster::update, first, edited, Part::kMetadataAndSpec).status.code;
  };
  EXPECT_EQ(edit("winner"), Code::kOk);
  EXPECT_EQ(edit("loser"), Code::kConflict);
  EXPECT_THAT(reread(cluster, *first)->data.entries(), ElementsAre(Pair("winner", "new")));

  cluster.call(&Cluster::remove, *first, Grace::kDefault);
  create(cluster, configMap("contended"));
  EXPECT_EQ(cluster.call(&Cluster::remove, *first, Grace::kDefault).status.code, Code::kConflict);
}

void aWatchTellsOfWhatExistsAndThenOfEachChange(Connection& cluster) {
  const auto existing = create(cluster, configMap("watched", "1"));
  const auto seen = std::make_shared<std::vector<ObjectPtr>>(1);
  cluster->watch(Kind::kConfigMap, [seen](const ObjectPtr& before, const ObjectPtr& after) {
    if ((after ? after : before)->meta.name != "watched") return;
    EXPECT_EQ(before, seen->back());
    seen->push_back(after);
  });
  EXPECT_EQ(cluster.call(&Cluster::whenSynced).status.code, Code::kOk);
  ASSERT_THAT(*seen, SizeIs(2));
  EXPECT_EQ(cluster->cached(Kind::kConfigMap, existing->key()), seen->back());

  const auto edited = kube::copyOf(*existing);
  edited->data = {{"key", "2"}};
  cluster.call(&Cluster::update, existing, edited, Part::kMetadataAndSpec);
  cluster.call(&Cluster::remove, *existing, Grace::kDefault);
  ASSERT_TRUE(cluster.runUntil([&] { return seen->size() == 4; }));
  EXPECT_EQ(kube::as<kube::ConfigMap>((*seen)[2])->data.get("key"), "2");
  EXPECT_EQ(seen->back(), nullptr);
  EXPECT_EQ(cluster->cached(Kind::kConfigMap, existing->key()), nullptr);
}

void aListHasEveryObjectOfALargeCollection(Connection& cluster) {
  constexpr int kCount = 520;  // More than a page.
  for (int i = 0; i < kCount; ++i) create(cluster, configMap(fmt::format("many-{}", i)));
  std::int64_t listed = -1;
  cluster->list(Kind::kConfigMap, [&](const kwok::Status&, const std::vector<ObjectPtr>& objects) {
    listed = std::ranges::count_if(
        objects, [](const ObjectPtr& one) { return one->meta.name.starts_with("many-"); });
  });
  cluster.runUntil([&] { return listed >= 0; });
  EXPECT_EQ(listed, kCount);
}

void aNodeKeepsTheStatusThatItIsCreatedWith(Connection& cluster) {
  const auto wanted = parse<kube::Node>(
      node("n", kGpuNode, {"providerID: 'x://n', taints: [{key: k, effect: NoSchedule}]"}));
  wanted->markHealthy(Time(1h));
  const kube::NodePtr made = create(cluster, kube::copyOf(*wanted));
  EXPECT_EQ(made->allocatable, wanted->allocatable);
  EXPECT_EQ(made->providerId, "x://n");
  EXPECT_TRUE(made->isReady());
  EXPECT_TRUE(made->hasTaint("k"));
}

void aPodIsBoundOnce(Connection& cluster) {
  const auto made = create(cluster, parse<kube::Pod>(pod("to-bind", kOneGpu)));
  EXPECT_EQ(cluster.call(&Cluster::bind, *made, std::string("n")).status.code, Code::kOk);
  EXPECT_EQ(cluster.call(&Cluster::bind, *made, std::string("other")).status.code, Code::kConflict);
  EXPECT_EQ(reread(cluster, *made)->nodeName, "n");
}

void onlyARunningPodWaitsForItsKubelet(Connection& cluster) {
  const auto unbound = create(cluster, parse<kube::Pod>(pod("unbound", "")));
  cluster.call(&Cluster::remove, *unbound, Grace::kDefault);
  EXPECT_EQ(reread(cluster, *unbound), nullptr);

  const kube::PodPtr running = runningPod(cluster, "graceful");
  cluster.call(&Cluster::remove, *running, Grace::kDefault);
  EXPECT_NE(reread(cluster, *running)->meta.deleted, std::nullopt);
  cluster.call(&Cluster::remove, *running, Grace::kNone);
  EXPECT_EQ(reread(cluster, *running), nullptr);
}

void anEvictionMarksItsPodUnlessABudgetForbidsIt(Connection& cluster) {
  const kube::PodPtr guarded = runningPod(cluster, "guarded");
  create(cluster, parse<kube::PodDisruptionBudget>(budget("guarded", "minAvailable: 1")));
  EXPECT_EQ(cluster.call(&Cluster::evict, *guarded).status.code, Code::kRefused);
  EXPECT_EQ(reread(cluster, *guarded)->meta.deleted, std::nullopt);

  const kube::PodPtr free = runningPod(cluster, "free");
  EXPECT_EQ(cluster.call(&Cluster::evict, *free).status.code, Code::kOk);
  EXPECT_NE(reread(cluster, *free)->meta.deleted, std::nullopt);
  EXPECT_TRUE(kube::isTrue(reread(cluster, *free)->conditions, "DisruptionTarget"));
}

void everyKindOfWorkloadIsStored(Connection& cluster) {
  for (const char* kind : {"DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet"}) {
    const auto wanted =
        parse<kube::Workload>(workload(kind, "idle", 0, kOneGpu, {"nodeSelector: {no: where}"}));
    const kube::WorkloadPtr made = create(cluster, kube::copyOf(*wanted));
    EXPECT_EQ(made->replicas, wanted->replicas) << kind;
    EXPECT_TRUE(*made->pod.spec == *wanted->pod.spec) << kind;
  }
}

void checkContract(const std::optional<kwok::ApiConfig>& api) {
  const std::vector<std::pair<const char*, void (*)(Connection&)>> cases = {
      {"create", createStampsAnObjectAndRefusesATakenName},
      {"not found", whatIsNotThereIsNotFound},
      {"conflict", aStaleWriteIsAConflict},
      {"watch", aWatchTellsOfWhatExistsAndThenOfEachChange},
      {"list", aListHasEveryObjectOfALargeCollection},
      {"node", aNodeKeepsTheStatusThatItIsCreatedWith},
      {"bind", aPodIsBoundOnce},
      {"grace", onlyARunningPodWaitsForItsKubelet},
      {"evict", anEvictionMarksItsPodUnlessABudgetForbidsIt},
      {"workloads", everyKindOfWorkloadIsStored}};
  Connection cluster(api);
  for (const auto& [name, check] : cases) {
    SCOPED_TRACE(name);
    EXPECT_NO_THROW(check(cluster));
  }
}

TEST(Contract, HoldsInMemory) {
  checkContract(std::nullopt);
}

TEST(LiveContract, HoldsOnARealApiServer) {
  // Only the controller that pods depend on runs, so that nothing else writes to the objects.
  const auto plane =
      ControlPlane::start({{"CONTROLLER_ARGS", "--controllers=serviceaccount-controller"}});
  if (!plane) GTEST_SKIP() << kNoControlPlane;
  checkContract(kwok::readKubeconfig(plane->kubeconfig()));
}

}  // namespace
}  // namespace gpuscale::test
