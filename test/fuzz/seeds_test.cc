#include <filesystem>
#include <fstream>
#include <iterator>

#include <gtest/gtest.h>

#include "fuzz/targets.h"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;

class FuzzSeeds : public testing::TestWithParam<std::string> {};

TEST_P(FuzzSeeds, BreakNoParser) {
  const fuzz::Check check = fuzz::findCheck(GetParam());
  ASSERT_NE(check, nullptr);
  const fs::path folder = fs::path(GPUSCALE_SOURCE_DIR) / "fuzz/seeds" / GetParam();
  ASSERT_FALSE(fs::is_empty(folder));
  for (const fs::directory_entry& seed : fs::directory_iterator(folder)) {
    std::ifstream file(seed.path(), std::ios::binary);
    EXPECT_NO_THROW(check(std::string(std::istreambuf_iterator<char>(file), {}))) << seed.path();
  }
}

INSTANTIATE_TEST_SUITE_P(Parsers, FuzzSeeds,
                         testing::Values("cel", "csv", "duration", "quantity", "yaml"),
                         [](const auto& one) { return one.param; });

}  // namespace
}  // namespace gpuscale::test
