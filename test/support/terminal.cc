#include "test/support/terminal.h"

#include "base/document/text_file.h"
#include "base/error.h"

namespace gpuscale::test {

Terminal::Terminal()
    : environment_{{"HOME", dir_.path()},
                   {"KUBECONFIG", "/dev/null"},
                   {"PROGRAMS", std::filesystem::path(GPUSCALE_PROGRAM).parent_path().string() +
                                    ':' + sourceFile("build/clients/bin")}} {}

void Terminal::link(const std::string& name) const {
  std::filesystem::create_directories((dir_.path() / name).parent_path());
  std::filesystem::create_symlink(sourceFile(name), dir_.path() / name);
}

Finished Terminal::run(const std::string& script, const std::string& input) const {
  const std::string start = R"(cd; PATH=$PROGRAMS:$PATH; sudo() { "$@"; }; )";
  return runToEnd({{"bash", "-eo", "pipefail", "-c", start + script}, environment_, input});
}

std::string Terminal::succeed(const std::string& script) const {
  const Finished finished = run(script);
  if (finished.status != 0) throw SystemError(script + '\n' + finished.output + finished.errors);
  return finished.output;
}

std::string commandsOf(const std::string& page, const std::string& heading) {
  const std::string text = readTextFile(sourceFile("docs/" + page));
  const std::string opening = "```sh\n";
  const std::size_t block = text.find(opening, text.find("# " + heading + '\n'));
  if (block == std::string::npos) throw SystemError(page + " has no commands under " + heading);
  const std::size_t start = block + opening.size();
  return text.substr(start, text.find("\n```", start) - start);
}

}  // namespace gpuscale::test
