// The trimmed Kubernetes schema, against the bytes of a real API server.

#include "kube/codec/protobuf.h"

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "kube/codec/codec.h"
#include "kube/codec/envelope.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"
#include "test/support/random_devices.h"

namespace gpuscale::test {
namespace {

using LiveProtobuf = Live;
using namespace std::string_literals;

/// A length-delimited field.
std::string field(char number, const std::string& bytes) {
  std::string encoded(1, static_cast<char>((number * 8) + 2));
  std::size_t size = bytes.size();
  for (; size >= 128; size /= 128) encoded += static_cast<char>(128 + (size % 128));
  return encoded + static_cast<char>(size) + bytes;
}

/// The magic and the type, which the API server wants before field 2, the object.
std::string envelope(const std::string& kind, const std::string& apiVersion = "v1") {
  return "k8s\0"s + field(1, field(1, apiVersion) + field(2, kind));
}

TEST_F(LiveProtobuf, TheApiServerReadsANodeAsItWasMeant) {
  const kube::NodePtr sent = groupsOf(
                                 "- {name: g, maxSize: 1, resources: {cpu: 8, memory: 32Gi}, "
                                 "reserved: {cpu: 1500m}, gpu: {model: L4, count: 2}}")
                                 .groups.at(0)
                                 .makeNode(0, {}, Time(1000h));
  plane().request("POST", "/api/v1/nodes", kube::envelopeOf(*sent),
                  "Content-Type: "s + kube::kProtobuf);

  const kube::NodePtr stored = plane().list<kube::Node>(kube::Kind::kNode).at(0);
  EXPECT_EQ(stored->meta.name, "g-0");
  EXPECT_THAT(stored->meta.labels.entries(), testing::IsSupersetOf(sent->meta.labels.entries()));
  EXPECT_EQ(stored->meta.annotations.get("gpuscale/node-group"), "g");
  EXPECT_EQ(stored->providerId, sent->providerId);
  EXPECT_THAT(stored->taints, Contains(sent->taints.at(0)));
  EXPECT_EQ(stored->capacity, sent->capacity);
  EXPECT_EQ(stored->allocatable, sent->allocatable);
  EXPECT_EQ(stored->architecture + stored->operatingSystem + stored->kubeletVersion,
            "amd64linuxv1.36.0");
  EXPECT_TRUE(stored->isReady());
  EXPECT_EQ(stored->conditions.at(0).lastTransition, Time(1000h));
}

TEST_F(LiveProtobuf, ANodeIsStoredAlikeFromJsonAndFromProtobuf) {
  const auto sent = parse<kube::Node>(R"(
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {zone: b, empty: ""}
  annotations: {note: "é \"\n"}
  ownerReferences: [{apiVersion: a.io/v1, kind: Pool, name: p, uid: u, controller: true}]
spec:
  providerID: cloud://a
  unschedulable: true
  taints:
  - {key: timed, effect: NoExecute, timeAdded: "2026-01-02T03:04:05Z"}
  - {key: plain, value: v, effect: NoSchedule}
status:
  capacity: {cpu: 2, nvidia.com/gpu: 0}
  allocatable: {cpu: 1500m}
  phase: Running
  nodeInfo: {architecture: arm64, kubeletVersion: v1.34.0, operatingSystem: linux}
  conditions:
  - {type: Timeless, status: "False"}
  - {type: Ready, status: "True", reason: r, message: m,
     lastHeartbeatTime: "2026-02-03T04:05:06Z", lastTransitionTime: "2026-03-04T05:06:07Z"}
)");
  const auto stored = [&](const std::string& body, const std::string& type) {
    const Document answer = readDocument(
        plane().request("POST", "/api/v1/nodes?dryRun=All", body, "Content-Type: " + type), {});
    std::string parts;
    for (const char* path :
         {"metadata/labels", "metadata/annotations", "metadata/ownerReferences", "spec", "status"})
      parts += at(answer.root, path);
    return parts;
  };
  const std::string fromJson = stored(toCompactJson(kube::encode(*sent)), "application/json");
  EXPECT_THAT(fromJson, testing::AllOf(HasSubstr("timeAdded"), HasSubstr("Pool")));
  EXPECT_EQ(stored(kube::envelopeOf(*sent), kube::kProtobuf), fromJson);
}

TEST_F(LiveProtobuf, ATemplateKeepsItsVgpusOnTheWire) {
  const kube::NodePtr sent = groupsOf(
                                 "- {name: g, maxSize: 1, resources: {cpu: 8, memory: 32Gi}, "
                                 "gpu: {model: L4, count: 2, expose: volcano-vgpu}}")
                                 .groups.at(0)
                                 .makeTemplate({});
  const std::string bytes = kube::toProtobuf(*sent);
  plane().request("POST", "/api/v1/nodes", envelope("Node") + field(2, bytes),
                  "Content-Type: "s + kube::kProtobuf);
  const kube::NodePtr stored = plane().list<kube::Node>(kube::Kind::kNode).at(0);
  EXPECT_EQ(stored->allocatable, sent->allocatable);
  EXPECT_THAT(stored->meta.annotations.entries(),
              testing::IsSupersetOf(sent->meta.annotations.entries()));
  EXPECT_EQ(kube::nodeFromProtobuf(bytes)->capacity, sent->capacity);
}

TEST_F(LiveProtobuf, TheApiServerReadsSlicesAsTheyWereMeant) {
  std::map<std::string, std::string> sent;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const auto slice = randomSlice("node-" + std::to_string(seed), random);
    sent[slice->meta.name] = at(kube::encode(*slice), "spec");
    plane().request(
        "POST", "/apis/resource.k8s.io/v1/resourceslices",
        envelope("ResourceSlice", "resource.k8s.io/v1") + field(2, kube::toProtobuf(*slice)),
        "Content-Type: "s + kube::kProtobuf);
  }
  std::map<std::string, std::string> stored;
  for (const auto& slice : plane().list<kube::ResourceSlice>(kube::Kind::kResourceSlice)) {
    stored[slice->meta.name] = at(kube::encode(*slice), "spec");
  }
  EXPECT_EQ(stored, sent);
  for (const char* key : {"sharedCounters", "validRange", "validValues", "taints"}) {
    EXPECT_THAT(sent, Contains(Pair(testing::_, HasSubstr(key))));
  }
}

TEST_F(LiveProtobuf, APodsTotalsAreTheSameFromItsManifestAndFromTheApiServersBytes) {
  const std::string manifest =
      pod("p", "memory: 1Gi, nvidia.com/gpu: 2, volcano.sh/vgpu-memory: 3000", {R"(
    schedulerName: volcano, volumes: [{name: v, persistentVolumeClaim: {claimName: c}}],
    topologySpreadConstraints: [{topologyKey: k, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}],
    affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k}]}},
    resources: {limits: {cpu: 3, memory: 8Gi}},
    initContainers: [{name: a, image: a, restartPolicy: Always, resources: {requests: {memory: 512Mi}}},
                     {name: b, image: b, resources: {limits: {a.io/x: 5}}}])"});
  plane().create(manifest);
  std::string bytes = plane().request("GET", "/api/v1/namespaces/default/pods/p", "",
                                      "Accept: "s + kube::kProtobuf);
  ASSERT_THAT(bytes, testing::StartsWith(envelope("Pod")));
  // What is left after the tag and its two bytes of length is the pod, and two empty fields.
  bytes = bytes.substr(envelope("Pod").size() + 3);
  bytes.resize(bytes.size() - 4);

  const kube::ResourceList expected =
      parse<kube::Node>(
          node(
              "n",
              "cpu: 3, memory: 1536Mi, nvidia.com/gpu: 2, a.io/x: 5, volcano.sh/vgpu-memory: 3000"))
          ->capacity;
  EXPECT_EQ(kube::podResourcesFromProtobuf(bytes).value_or(kube::PodSpec()).totalRequests(),
            expected);
  EXPECT_EQ(parse<kube::Pod>(manifest)->spec->totalRequests(), expected);
}

}  // namespace
}  // namespace gpuscale::test
