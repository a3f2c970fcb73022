#include "base/document/writer.h"
#include "simulator/live/manifest.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

TEST(LiveManifest, KeepsWhatIsNotModelledAndReadsScalarsAsKubectlDoes) {
  TempDir dir;
  const std::vector<std::filesystem::path> files = {dir.write("pod.yaml", R"(
apiVersion: v1
kind: Pod
metadata: {name: p, uid: old, labels: {version: "1", lit: 'on'}}
spec:
  serviceAccountName: trainer
  hostIPC: yes
  tolerations:
  volumes: [{name: v, secret: {secretName: s, defaultMode: 0644}}]
  containers: [{name: c, image: "1", resources: {limits: {cpu: .5, memory: 1Gi}}}]
status: {phase: Running})")};
  Warnings warnings;
  kube::Originals originals;
  const kube::ObjectPtr pod = kube::readManifests(files, warnings, &originals).at(0);
  EXPECT_EQ(
      toCompactJson(simulator::liveManifest(*pod, originals.at(pod), "p-2", {{"a", "b"}})),
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"p-2",)"
      R"("labels":{"version":"1","lit":"on","gpuscale/scenario":"true"},"annotations":{"a":"b"}},)"
      R"("spec":{"hostIPC":true,"tolerations":[{"key":"kwok.x-k8s.io/node","operator":"Exists"}],)"
      R"("volumes":[{"name":"v","secret":{"secretName":"s","defaultMode":420}}],)"
      R"("containers":[{"name":"c","image":"1","resources":{"limits":{"cpu":0.5,"memory":"1Gi"}}}],)"
      R"("nodeSelector":{"gpuscale/fake":"true"}}})");
}

}  // namespace
}  // namespace gpuscale::test
