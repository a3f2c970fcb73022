#include "test/docs/pages.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "base/document/text_file.h"
#include "base/text.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

std::vector<std::string> allPages() {
  std::vector<std::string> pages = {"README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(sourceFile("docs"))) {
    if (entry.path().extension() == ".md")
      pages.push_back("docs/" + entry.path().filename().string());
  }
  std::ranges::sort(pages);
  return pages;
}

std::vector<std::string> commandsIn(const std::string& page) {
  std::vector<std::string> commands;
  std::istringstream text(readTextFile(sourceFile(page)));
  bool isInBlock = false;
  bool goesOn = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      isInBlock = line == "```sh";
    } else if (isInBlock) {
      line = trim(line.substr(0, line.find("  #")));
      if (!goesOn) commands.emplace_back();
      commands.back() += (goesOn ? "\n" : "") + line;
      goesOn = line.ends_with('\\') || line.ends_with('|');
    }
  }
  return commands;
}

}  // namespace gpuscale::test
