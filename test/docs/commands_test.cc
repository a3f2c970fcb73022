// Each page's commands run as they are written, in their order, in a copy of the examples.

#include <algorithm>
#include <array>
#include <filesystem>

#include "test/docs/pages.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"
#include "test/support/terminal.h"

namespace gpuscale::test {
namespace {

/// The starts of the commands that are not run here.
constexpr auto kLeftOut = std::to_array<std::string_view>({
    // They run the tests.
    "scripts/test",
    "VOLCANO_SCHEDULER_BIN=",
    // test/install/ runs them.
    "scripts/package",
    "sudo ",
    "helm ",
    "cmake -S ",
    // They take minutes, a trace, or a registry.
    "buildah ",
    "cmake --build ",
    "build/release/bin/gpuscale_",
    "/usr/bin/time ",
    "gpuscale simulate bench/",
    "scripts/fuzz",
    "scripts/parity",
});

/// `scripts/run` finds the program built, and `scripts/cluster up` the test's control plane. What
/// runs in the background has started before the next command, and must not have failed by the end.
constexpr const char* kPrelude = R"(
scripts/run() { (($# > 0)) || set -- simulate examples/scenario.yaml; command gpuscale "$@"; }
scripts/cluster() { echo "$KUBECONFIG"; }
cluster-autoscaler() { exec "${CLUSTER_AUTOSCALER_BIN:-true}" "$@"; }
curl() { command curl --fail --noproxy '*' "$@"; }
kubeconfig=$KUBECONFIG
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait' EXIT
await() {
  started+=($!)
  until "$@"; do kill -0 $! 2>/dev/null || { wait $!; return; }; sleep 0.1; done
}
serves() { grep -q serving background.log; }
is_healthy() { [[ -z ${CLUSTER_AUTOSCALER_BIN-} ]] || curl -sfo /dev/null 127.0.0.1:8085/health-check; }
)";

bool isLeftOut(const std::string& command) {
  return std::ranges::any_of(kLeftOut, [&](auto start) { return command.starts_with(start); });
}

bool needsCluster(const std::string& command) {
  return command.find("kubeconfig") != std::string::npos || command.starts_with("kubectl");
}

std::vector<std::string> pagesThat(bool needOne) {
  std::vector<std::string> pages = allPages();
  std::erase_if(pages, [&](const std::string& page) {
    const std::vector<std::string> commands = commandsIn(page);
    return std::ranges::all_of(commands, isLeftOut) ||
           std::ranges::any_of(commands, needsCluster) != needOne;
  });
  return pages;
}

std::string scriptOf(const std::string& page) {
  std::string script = kPrelude;
  for (std::string command : commandsIn(page)) {
    if (isLeftOut(command)) continue;
    if (!command.ends_with('&')) {
      script += command + '\n';
      continue;
    }
    command.pop_back();
    // So that the job is the program itself, and a signal reaches it.
    if (command.starts_with("scripts/run ")) command.replace(0, command.find(' '), "gpuscale");
    script += ": >background.log\n" + command + " 2>>background.log &\nawait ";
    script += command.starts_with("gpuscale") ? "serves\n" : "is_healthy\n";
  }
  return script +
         R"(for job in "${started[@]}"; do kill -0 "$job" 2>/dev/null || wait "$job"; done)";
}

void expectToRun(const std::string& page, Terminal& terminal) {
  std::filesystem::copy(sourceFile("examples"), terminal.files().path() / "examples",
                        std::filesystem::copy_options::recursive);
  const Finished run = terminal.run("set -x\n" + scriptOf(page));
  EXPECT_EQ(run.status, 0) << run.output << run.errors << terminal.run("cat background.log").output;
}

std::string nameOf(const testing::TestParamInfo<std::string>& page) {
  std::string name = std::filesystem::path(page.param).stem();
  std::erase(name, '-');
  return name;
}

class Manual : public testing::TestWithParam<std::string> {};

TEST_P(Manual, CommandsRun) {
  Terminal terminal;
  expectToRun(GetParam(), terminal);
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual, testing::ValuesIn(pagesThat(false)), nameOf);

class LiveManual : public Live, public testing::WithParamInterface<std::string> {};

TEST_P(LiveManual, CommandsRun) {
  plane().create(node("gpu-1", kGpuNode));  // The manual's name for a node of the user's.
  Terminal terminal;
  if (terminal.run("type kubectl").status != 0) GTEST_SKIP() << "no kubectl: see scripts/test";
  terminal.set("KUBECONFIG", plane().kubeconfig());
  expectToRun(GetParam(), terminal);
}

INSTANTIATE_TEST_SUITE_P(Live, LiveManual, testing::ValuesIn(pagesThat(true)), nameOf);

}  // namespace
}  // namespace gpuscale::test
