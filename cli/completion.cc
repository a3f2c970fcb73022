#include <memory>

#include "cli/completion_scripts.h"
#include "cli/shared_options.h"

namespace gpuscale::cli {

void addCompletion(const Command& root) {
  const Command command = root.subcommand("completion", "Print a shell's completion script",
                                          "gpuscale completion bash > ~/.gpuscale.bash");
  const auto shell = std::make_shared<std::string>();
  command.choice({"SHELL", "NAME", "The shell", true}, *shell, {"bash", "fish", "zsh"});
  command.onRun([root, shell] {
    if (*shell == "bash") print(bashCompletion(root.outline()));
    if (*shell == "fish") print(fishCompletion(root.outline()));
    if (*shell == "zsh") print(zshCompletion(root.outline()));
    return Exit::kYes;
  });
}

}  // namespace gpuscale::cli
