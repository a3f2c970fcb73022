// The codecs of what ties a pod to other pods and to volumes.

#include "kube/storage.h"
#include "kube/workload.h"
#include "test/kube/round_trip.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using kube::HostPort;

constexpr const char* kTiedPod = R"(
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  schedulerName: volcano
  preemptionPolicy: Never
  containers: [{name: a, ports: [{containerPort: 1}, {hostPort: 80, hostIP: 0.0.0.0}]}]
  initContainers:
  - {name: once, ports: [{hostPort: 81}]}
  - {name: sidecar, restartPolicy: Always, ports: [{hostPort: 53, protocol: UDP, hostIP: 10.0.0.1}]}
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, labelSelector: {}, namespaceSelector: {}, matchLabelKeys: [job]}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: host, labelSelector: {matchLabels: {app: a}}, namespaces: [x], mismatchLabelKeys: [t]}
      - {topologyKey: rack}
  topologySpreadConstraints:
  - {topologyKey: zone, maxSkew: 2, minDomains: 3, labelSelector: {}, nodeTaintsPolicy: Honor}
  volumes:
  - {name: scratch, emptyDir: {}}
  - {name: data, persistentVolumeClaim: {claimName: c}}
  - {name: own, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}
  - {name: plain, ephemeral: {volumeClaimTemplate: {spec: {}}}}
)";

TEST(Placement, OnlyContainersThatKeepRunningHoldHostPorts) {
  EXPECT_THAT(parse<kube::Pod>(kTiedPod)->spec->hostPorts,
              ElementsAre(HostPort{80, "TCP", ""}, HostPort{53, "UDP", "10.0.0.1"}));
  const std::string onHost = pod("p", "",
                                 {"hostNetwork: true, initContainers: [{restartPolicy: "
                                  "Always, ports: [{containerPort: 22}]}]"});
  EXPECT_THAT(parse<kube::Pod>(onHost)->spec->hostPorts, ElementsAre(HostPort{22, "TCP", ""}));
}

TEST(Placement, APodsTiesSurviveARoundTrip) {
  const kube::PodSpec spec = *roundTrip<kube::Pod>(kTiedPod)->spec;
  EXPECT_EQ(spec, *parse<kube::Pod>(kTiedPod)->spec);
  // An empty selector matches every pod, and an absent one none.
  EXPECT_EQ(spec.podAffinity.at(0).selector, kube::Selector());
  EXPECT_EQ(spec.podAntiAffinity.at(1).selector, std::nullopt);
  EXPECT_EQ(spec.spread.at(0).minDomains, 3);
  EXPECT_TRUE(spec.spread.at(0).honoursAffinity && spec.spread.at(0).honoursTaints);
  EXPECT_EQ(spec.volumes.at(0).claimOf("p"), "c");
  EXPECT_EQ(spec.volumes.at(1).claimOf("p"), "p-own");
}

TEST(Placement, AStatefulSetsPodsEachNameAClaimOfTheirOwn) {
  const auto set = roundTrip<kube::Workload>(workload(
      "StatefulSet", "db", 2, "",
      {.workload =
           "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: ''}}]"}));
  ASSERT_THAT(set->pod.spec->volumes, SizeIs(1));
  EXPECT_EQ(set->pod.spec->volumes[0].claimOf("db-1"), "data-db-1");
  EXPECT_EQ(set->pod.spec->volumes[0].storageClass, "");
}

TEST(Placement, WhatAnApiServerWouldRefuseIsRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"topologySpreadConstraints: [{maxSkew: 1}]", "topologyKey: missing"},
      {"topologySpreadConstraints: [{topologyKey: k, maxSkew: 0}]", "maxSkew: expected"},
      {"initContainers: [{restartPolicy: Always, ports: [{hostPort: 65536}]}]", "0 to 65535"},
      {"volumes: [{name: v, persistentVolumeClaim: {readOnly: true}}]", "claimName: missing"}};
  for (const auto& entry : cases)
    EXPECT_THAT(errorOf([&] { objectsOf(pod("p", "", {entry.first})); }), HasSubstr(entry.second));
}

TEST(Storage, AVolumeHasItsZonesFromItsAffinityOrFromTheOlderLabel) {
  const std::string head = "apiVersion: v1\nkind: PersistentVolume\n";
  const auto byAffinity = roundTrip<kube::PersistentVolume>(head + R"(metadata: {name: v}
spec:
  claimRef: {namespace: n, name: c}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
    {key: topology.kubernetes.io/zone, operator: In, values: [a, b]}]}]}})");
  const auto byLabel = roundTrip<kube::PersistentVolume>(
      head + "metadata: {name: v, labels: {failure-domain.beta.kubernetes.io/zone: a__b}}");
  EXPECT_THAT(byAffinity->nodes.at(0).labels.at(0).values, ElementsAre("a", "b"));
  EXPECT_EQ(byAffinity->claim.toString(), "n/c");
  EXPECT_EQ(byLabel->nodes, byAffinity->nodes);
}

TEST(Storage, ClaimsAndClassesSurviveARoundTrip) {
  const auto claim = roundTrip<kube::PersistentVolumeClaim>(
      "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, "
      "spec: {volumeName: v, storageClassName: '', accessModes: [ReadOnlyMany]}}");
  EXPECT_EQ(claim->volumeName, "v");
  EXPECT_EQ(claim->storageClass, "");
  EXPECT_TRUE(claim->isForManyNodes);

  const auto storageClass = roundTrip<kube::StorageClass>(R"(
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: s, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}])");
  EXPECT_TRUE(storageClass->isDefault());
  EXPECT_THAT(storageClass->allowedTopologies.at(0).labels.at(0).values, ElementsAre("a"));
}

}  // namespace
}  // namespace gpuscale::test
