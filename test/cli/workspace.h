#pragma once

#include <string>
#include <vector>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "test/support/daemon.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

inline Value outputOf(const Finished& run) {
  return readDocument(run.output, {.source = "output"}).root;
}

/// The fixture of a test that runs `gpuscale simulate` on a small scenario.
class Workspace : public testing::Test {
 protected:
  /// A Job of six GPUs runs for an hour on the group t4, whose nodes have four. `more` ends the
  /// file.
  std::string scenario(const std::string& more, const std::string& name = "scenario.yaml",
                       const std::string& price = "pricePerHour: 6, ") {
    dir.write("train.yaml", workload("Job", "train", 6, kOneGpu));
    return dir.write(
        name,
        "apiVersion: gpuscale/v1\nkind: Scenario\nnodeGroups:\n- {name: t4, maxSize: 9, " + price +
            "resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, count: 4}, boot: {delay: 90s}}\n"
            "steps:\n- {apply: train.yaml, runFor: 1h}\n" +
            more);
  }

  static Finished simulate(const std::string& path, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"simulate", path});
    return gpuscale(more);
  }

  [[nodiscard]] std::string pathOf(const std::string& name) const { return dir.path() / name; }
  [[nodiscard]] std::string contentOf(const std::string& name) const {
    return readTextFile(pathOf(name));
  }

  TempDir dir;
};

}  // namespace gpuscale::test
