#include "test/support/manifests.h"

#include <fmt/format.h>

namespace gpuscale::test {
namespace {

std::string andThen(const std::string& fields) {
  return fields.empty() ? "" : ", " + fields;
}

std::string podSpec(const std::string& limits, const std::string& more) {
  return fmt::format(
      "{{containers: [{{name: main, image: none, resources: {{limits: {{{}}}}}}}]{}}}", limits,
      andThen(more));
}

}  // namespace

std::string pod(const std::string& name, const std::string& limits, const With& with) {
  return fmt::format("---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {}{}}}\nspec: {}\n", name,
                     andThen(with.metadata), podSpec(limits, with.spec));
}

std::string replica(const std::string& name, const std::string& node, const std::string& limits,
                    const With& with) {
  return pod(
      name, limits,
      {"nodeName: " + node + andThen(with.spec),
       "labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, "
       "controller: true}]" +
           andThen(with.metadata)});
}

std::string workload(const std::string& kind, const std::string& name, int count,
                     const std::string& limits, const With& with) {
  const bool isJob = kind == "Job";
  std::string size = fmt::format("selector: {{matchLabels: {{app: {}}}}}", name);
  if (isJob) {
    size = fmt::format("parallelism: {}", count);
  } else if (kind != "DaemonSet") {
    size += fmt::format(", replicas: {}", count);
  }
  return fmt::format(
      "---\napiVersion: {}/v1\nkind: {}\nmetadata: {{name: {}}}\n"
      "spec: {{{}{}, template: {{metadata: {{labels: {{app: {}}}{}}}, spec: {}}}}}\n",
      isJob ? "batch" : "apps", kind, name, size, andThen(with.workload), name,
      andThen(with.metadata),
      podSpec(limits, isJob ? "restartPolicy: Never" + andThen(with.spec) : with.spec));
}

std::string node(const std::string& name, const std::string& allocatable, const With& with) {
  return fmt::format(
      "---\napiVersion: v1\nkind: Node\nmetadata: {{name: {}{}}}\nspec: {{{}}}\n"
      "status: {{capacity: {{{}}}}}\n",
      name, andThen(with.metadata), with.spec, allocatable);
}

std::string zonalVolume(const std::string& claim, const std::string& key,
                        const std::string& value) {
  return fmt::format(
      "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: {0}}}\n"
      "spec: {{volumeName: {0}}}\n"
      "---\napiVersion: v1\nkind: PersistentVolume\nmetadata: {{name: {0}}}\n"
      "spec: {{nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: "
      "[{{key: {1}, operator: In, values: [{2}]}}]}}]}}}}}}\n",
      claim, key, value);
}

std::string budget(const std::string& app, const std::string& bound) {
  return fmt::format(
      "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {{name: {0}}}\n"
      "spec: {{{1}, selector: {{matchLabels: {{app: {0}}}}}}}\n",
      app, bound);
}

kube::Manifests objectsOf(const std::string& yaml) {
  Warnings warnings;
  return kube::parseManifests(yaml, "test.yaml", warnings);
}

}  // namespace gpuscale::test
