#pragma once

#include <string>
#include <vector>

#include "simulator/simulate.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

/// Nodes of four GPUs, which are usable two minutes after they are asked for.
inline constexpr const char* kSlowT4 =
    "{name: t4, maxSize: 9, pricePerHour: 6, resources: {cpu: 8, memory: 32Gi}, gpu: {model: T4, "
    "count: 4}, "
    "boot: {delay: 90s, gpuDelay: 30s}}";

/// The fixture of a test that plays a scenario.
class Play : public testing::Test {
 protected:
  /// Puts `content` in a file, and returns the name by which a scenario refers to it.
  std::string file(const std::string& content) {
    std::string name = "file" + std::to_string(++files_);
    dir_.write(name, content);
    return name;
  }

  /// One line of a scenario's steps.
  std::string apply(const std::string& yaml, const std::string& more = "at: 0s") {
    return "- {apply: " + file(yaml) + ", " + more + "}\n";
  }

  simulator::Scenario read(const std::string& groups, const std::string& steps,
                           const std::string& more = "") {
    return simulator::readScenario(
        dir_.write("scenario.yaml", "apiVersion: gpuscale/v1\nkind: Scenario\nnodeGroups: [" +
                                        groups + "]\nsteps:\n" + steps + more),
        {}, warnings);
  }

  Value play(const std::string& groups, const std::string& steps, const std::string& more = "") {
    story.clear();
    return toValue(simulate(read(groups, steps, more), warnings,
                            {{[this](Duration time, const std::string& line) {
                              story.push_back(formatDuration(time) + ' ' + line);
                            }}}));
  }

  static std::string flags(const std::string& list) {
    return "autoscaler: {flags: [" + list + "]}\n";
  }

  Warnings warnings;
  std::vector<std::string> story;

 private:
  TempDir dir_;
  int files_ = 0;
};

}  // namespace gpuscale::test
