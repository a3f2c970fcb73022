#pragma once

#include <string>
#include <vector>

#include "test/support/http.h"
#include "test/support/provider_client.h"

namespace gpuscale::test {

inline constexpr const char* kTwoGroups =
    "- {name: a, maxSize: 9, resources: {cpu: 1, memory: 1Gi}, gpu: {model: T4, count: 2}}\n"
    "- {name: b, maxSize: 9, resources: {cpu: 1, memory: 1Gi}}\n";

/// The fixture of a test of a daemon with a cluster in memory.
class Served : public testing::Test {
 protected:
  std::string page(const std::string& path) {
    return fetch("http://" + metricsAddressOf(daemon) + path);
  }

  Finished fault(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "fault");
    arguments.insert(arguments.end(), {"--server", daemon.address()});
    return gpuscale(arguments);
  }

  void edit(const std::string& groups) { files.write("groups.yaml", groupFile(groups)); }

  TempDir files;
  Daemon daemon{
      {"-g", files.write("groups.yaml", groupFile(kTwoGroups)), "--metrics-listen", "127.0.0.1:0"}};
  ProviderClient client{daemon.address()};
};

}  // namespace gpuscale::test
