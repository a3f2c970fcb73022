#include "test/support/volcano.h"

#include <fmt/format.h>

namespace gpuscale::test {

std::string volcanoTask(const std::string& name, int replicas, const std::string& limits,
                        const std::string& more) {
  return fmt::format(
      "{{name: {}, replicas: {}, template: {{spec: {{containers: [{{name: main, resources: "
      "{{limits: {{{}}}}}}}]}}}}, {}}}",
      name, replicas, limits, more);
}

std::string volcanoJob(const std::string& name, const std::vector<std::string>& tasks,
                       const std::string& more) {
  return fmt::format(
      "---\napiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {{name: {}}}\n"
      "spec: {{tasks: [{}], {}}}\n",
      name, fmt::join(tasks, ", "), more);
}

std::string podGroup(const std::string& name, const std::string& spec) {
  return fmt::format(
      "---\napiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\nmetadata: {{name: {}}}\n"
      "spec: {{{}}}\n",
      name, spec);
}

std::string memberOf(const std::string& group) {
  return "annotations: {scheduling.k8s.io/group-name: " + group + "}";
}

}  // namespace gpuscale::test
