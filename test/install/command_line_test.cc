// --help and --version, and completion in the real shells.

#include <sstream>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/text.h"
#include "test/support/terminal.h"

namespace gpuscale::test {
namespace {

/// The first word of each entry of a help's "Subcommands".
std::vector<std::string> subcommandsIn(const std::string& help) {
  const std::size_t start = help.find("Subcommands:");
  if (start == std::string::npos) return {};
  std::vector<std::string> names;
  std::istringstream lines(help.substr(start));
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    if (line.starts_with("  ") && line[2] != ' ') names.push_back(split(line, ' ').front());
  }
  return names;
}

TEST(Help, EveryCommandHasAnExampleOfItselfWithOptionsThatItTakes) {
  const Terminal terminal;
  std::vector<std::string> commands = {"gpuscale"};
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const std::string command = commands[i];
    const std::string help = terminal.succeed(command + " --help");
    const std::vector<std::string> below = subcommandsIn(help);
    for (const std::string& name : below) commands.push_back(fmt::format("{} {}", command, name));
    if (i == 0) continue;
    const std::size_t example = help.find("Example:\n");
    ASSERT_NE(example, std::string::npos) << command;
    EXPECT_THAT(help.substr(example), HasSubstr(command + ' '));
    if (!below.empty()) continue;
    for (const std::string& word : split(trim(help.substr(help.find(command, example))), ' ')) {
      if (!word.starts_with('-') || word == "-") continue;
      EXPECT_THAT(help.substr(0, example),
                  testing::ContainsRegex("[ ,]" + split(word, '=').front() + "[ ,]"));
    }
  }
  EXPECT_THAT(commands, AllOf(Contains("gpuscale serve"), Contains("gpuscale fault add")));
}

struct Shell {
  std::string name;
  std::string start;
  std::string setUp;  ///< As docs/install.md has it.
  std::string echo;   ///< Makes gpuscale a function that notes its arguments.
};

constexpr const char* kPosixEcho = R"(gpuscale() { echo "$@" >> typed; })";

class Completion : public testing::TestWithParam<Shell> {};

TEST_P(Completion, TabFinishesCommandsOptionsChoicesAndFiles) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"simu\t", "simulate"},
      {"fault cl\t", "fault clear"},
      {"--vers\t", "--version"},
      {"fault add --prob\t", "fault add --probability"},
      {"serve --autoscale --in-c\t", "serve --autoscale --in-cluster"},
      {"estimate --policy st\t", "estimate --policy stock"},
      {"estimate --policy=st\t", "estimate --policy=stock"},
      {"estimate -o j\t", "estimate -o json"},
      {"completion z\t", "completion zsh"},
      {"estimate -g pool\t", "estimate -g pools.yaml"},
      {"simulate --seed 1 pool\t", "simulate --seed 1 pools.yaml"},
      // Neither a number nor a group is a file, and an option belongs to its own command.
      {"simulate --seed pool\t", "simulate --seed pool"},
      {"template pool\t", "template pool"},
      {"fault list --prob\t", "fault list --prob"}};
  Terminal terminal;
  terminal.files().write("pools.yaml", "");
  terminal.files().write("start", GetParam().setUp + '\n' + GetParam().echo + '\n');
  terminal.set("TERM", "xterm");
  std::string keys = "source ./start\n";
  for (const auto& [typed, expected] : cases) keys += "gpuscale " + typed + '\n';
  const Finished session = terminal.run(
      fmt::format("script --quiet --command '{}' /dev/null", GetParam().start), keys + "exit\n");

  const auto lines = split(readTextFile(terminal.files().path() / "typed"), '\n');
  ASSERT_THAT(lines, SizeIs(cases.size())) << session.output;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    // Some shells put a "=" after an option that takes a value.
    EXPECT_THAT(lines[i], testing::AnyOf(cases[i].second, cases[i].second + '='));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Shells, Completion,
    testing::Values(
        Shell{"bash", "bash --norc", "source <(gpuscale completion bash)", kPosixEcho},
        Shell{"zsh", "zsh -f", "autoload compinit; compinit -u; source <(gpuscale completion zsh)",
              kPosixEcho},
        Shell{"zshFromItsPath", "zsh -f",
              "gpuscale completion zsh > _gpuscale; fpath+=~; autoload compinit; compinit -u",
              kPosixEcho},
        Shell{"fish", "fish --no-config", "gpuscale completion fish | source",
              "function gpuscale; echo $argv >> typed; end"}),
    [](const auto& shell) { return shell.param.name; });

}  // namespace
}  // namespace gpuscale::test
