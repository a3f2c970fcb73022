#include <filesystem>
#include <regex>
#include <set>
#include <sstream>

#include "base/document/text_file.h"
#include "base/text.h"
#include "test/docs/pages.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

/// As GitHub makes them of the headings.
std::set<std::string> anchorsIn(const fs::path& page) {
  std::set<std::string> anchors;
  std::istringstream text(readTextFile(page));
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with('#')) continue;
    const std::string title = toLower(line.substr(line.find(' ') + 1));
    anchors.insert(std::regex_replace(std::regex_replace(title, std::regex(R"([^\w -])"), ""),
                                      std::regex(" "), "-"));
  }
  return anchors;
}

TEST(Links, LeadToAFileAndAHeading) {
  const std::regex link(R"(\]\(([^)#:]*)(#([^)]*))?\))");
  int checked = 0;
  for (const std::string& page : allPages()) {
    const fs::path from = sourceFile(page);
    const std::string text = readTextFile(from);
    for (std::sregex_iterator one(text.begin(), text.end(), link), end; one != end; ++one) {
      const fs::path to = one->str(1).empty() ? from : from.parent_path() / one->str(1);
      const bool leads = exists(to) && (one->str(3).empty() || anchorsIn(to).contains(one->str(3)));
      EXPECT_TRUE(leads) << page << ": " << one->str();
      ++checked;
    }
  }
  EXPECT_GT(checked, std::ssize(allPages()));
}

TEST(Links, TheReadmeListsEveryPage) {
  const std::string readme = readTextFile(sourceFile("README.md"));
  for (const std::string& page : allPages())
    EXPECT_TRUE(page == "README.md" || readme.find('(' + page + ')') != std::string::npos) << page;
}

}  // namespace
}  // namespace gpuscale::test
