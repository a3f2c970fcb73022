#include "simulator/control_plane/volumes.h"

#include "kwok/clock/virtual_clock.h"
#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

constexpr const char* kWithDisk = "volumeClaimTemplates: [{metadata: {name: data}}]";

class Provisioner : public testing::Test {
 protected:
  Provisioner() {
    for (const std::string zone : {"a", "b"})
      create(node(zone, "", {.metadata = "labels: {topology.kubernetes.io/zone: " + zone + "}"}));
  }

  void create(const std::string& yaml) {
    for (const auto& object : objectsOf(yaml)) cluster.create(object, kwok::ignoreReply);
    clock.runFor({});
  }

  void createClaim(const std::string& mode) {
    create(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {accessModes: [" +
        mode + "]}}");
  }

  void useClaimOn(const std::string& nodeName) {
    create(pod("on-" + nodeName, "",
               {"nodeName: " + nodeName +
                ", volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"}));
  }

  /// Each volume, as "claim in zone".
  std::vector<std::string> volumes() {
    std::vector<std::string> all;
    cluster.list(Kind::kPersistentVolume, [&](const auto& /*status*/, const auto& objects) {
      for (const kube::ObjectPtr& object : objects) {
        const auto volume = kube::as<kube::PersistentVolume>(object);
        all.push_back(volume->claim.name + " in " + volume->nodes.at(0).labels.at(0).values.at(0));
      }
    });
    clock.runFor({});
    return all;
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  simulator::VolumeController controller{cluster};
};

TEST_F(Provisioner, AClaimGetsAVolumeWhereItsFirstPodLandsAndTakesItAlongWhenItGoes) {
  createClaim("ReadWriteOnce");
  EXPECT_THAT(volumes(), IsEmpty());
  useClaimOn("b");
  useClaimOn("a");
  EXPECT_THAT(volumes(), ElementsAre("c in b"));
  cluster.remove(*cluster.cached(Kind::kPersistentVolumeClaim, {"default", "c"}),
                 kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  clock.runFor({});
  EXPECT_THAT(volumes(), IsEmpty());
}

TEST_F(Provisioner, AClaimForManyNodesIsHeldToNoZone) {
  createClaim("ReadWriteMany");
  useClaimOn("a");
  EXPECT_THAT(volumes(), IsEmpty());
}

using ZonalVolumes = Play;

TEST_F(ZonalVolumes, AStatefulSetsPodReturnsToItsZoneThoughAnotherHasRoom) {
  const std::string groups =
      "{name: a, maxSize: 1, resources: {cpu: 4, memory: 4Gi}, labels: "
      "{topology.kubernetes.io/zone: a}}, "
      "{name: b, maxSize: 1, resources: {cpu: 8, memory: 8Gi}, labels: "
      "{topology.kubernetes.io/zone: b}}";
  const auto finalSizeOfA = [&](const std::string& more) {
    const std::string steps =
        apply(workload("StatefulSet", "db", 1, "cpu: 3", {.workload = more})) +
        "- {at: 1h, scale: statefulset/db, replicas: 0}\n" + apply(pod("big", "cpu: 5"), "at: 2h") +
        "- {at: 3h, scale: statefulset/db, replicas: 1}\n";
    const Value result = play(groups, steps);
    EXPECT_EQ(at(result, "pods/scheduled"), "3");
    return at(result, "groups/a/final");
  };
  EXPECT_EQ(finalSizeOfA(""), "0");
  EXPECT_EQ(finalSizeOfA(kWithDisk), "1");
}

}  // namespace
}  // namespace gpuscale::test
