#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "simulator/simulate.h"
#include "test/support/live_run.h"

namespace gpuscale::test {
namespace {

/// The table holds what the real autoscaler did. This needs none.
TEST(Parity, EachScenarioStillGivesWhatItsRowInTheManualSays) {
  const std::string manual = readTextFile(sourceFile("docs/parity.md"));
  int scenarios = 0;
  for (const auto& entry : std::filesystem::directory_iterator(sourceFile("test/parity"))) {
    if (entry.path().extension() != ".yaml") continue;
    ++scenarios;
    Warnings warnings;
    const std::string sizes = sizesIn(toValue(
        simulate(simulator::readScenario(
                     entry.path(), {.autoscalerFlags = quickFlagsFor(entry.path())}, warnings),
                 warnings)));
    const std::size_t start = manual.find("| `" + entry.path().stem().string() + "` |");
    ASSERT_NE(start, std::string::npos) << entry.path();
    EXPECT_THAT(manual.substr(start, manual.find('\n', start) - start),
                testing::AnyOf(HasSubstr("| " + sizes + " | the same |"),
                               HasSubstr("| **" + sizes + "** |")));
  }
  EXPECT_THAT(manual, HasSubstr(" of " + std::to_string(scenarios) + ", every group"));
}

}  // namespace
}  // namespace gpuscale::test
