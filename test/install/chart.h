#pragma once

#include <array>
#include <cstdlib>

#include "test/support/terminal.h"

namespace gpuscale::test {

/// Options for Helm that between them take every branch of the templates but that of cert-manager.
inline constexpr auto kVariants = std::to_array<const char*>(
    {"--set replicas=2,expander.enabled=true,gpuOperator.enabled=true,rbac.faults=true "
     "--set-file groups=examples/dra-groups.yaml",
     "--set autoscale.enabled=true,kubelet=kwok,autoscale.flags={--scan-interval=1s}",
     "--set tls.source=existing,tls.secretName=mine,rbac.create=false,image.pullSecrets={mine} "
     "--set priorityClassName=high,nodeSelector.pool=system,podAnnotations.team=gpu "
     "--set tolerations[0].operator=Exists,extraArgs={--seed=2},templates.node=text"});

/// The fixture of a test that runs Helm on deploy/chart.
class Chart : public testing::Test {
 protected:
  void SetUp() override {
    if (terminal.run("command -v helm").status != 0) {
      ASSERT_EQ(std::getenv("CI"), nullptr) << "CI needs Helm";
      GTEST_SKIP() << "no helm: scripts/test installs it";
    }
    terminal.link("deploy");
    terminal.link("examples");
  }

  [[nodiscard]] Finished render(const std::string& options) const {
    return terminal.run("helm template gpuscale deploy/chart " + options);
  }

  Terminal terminal;
};

}  // namespace gpuscale::test
