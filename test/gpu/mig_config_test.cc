#include "gpu/mig_config.h"

#include <map>
#include <string>

#include "gpu/products.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

gpu::Model model(const char* name) {
  return gpu::findModel(name).value_or(gpu::Model());
}

std::map<std::string, int> instancesOf(const char* modelName, const char* config) {
  std::map<std::string, int> counts;
  for (const auto& instance : migConfigOf(model(modelName), config).instances) {
    ++counts[instance.profile->name];
  }
  return counts;
}

TEST(MigConfig, AllOfOneProfileFillsTheCard) {
  EXPECT_THAT(instancesOf("A100-40GB", "all-1g.5gb"), ElementsAre(Pair("1g.5gb", 7)));
  EXPECT_THAT(instancesOf("A100-40GB", "all-1g.10gb"), ElementsAre(Pair("1g.10gb", 4)));
  EXPECT_THAT(instancesOf("A100-80GB", "all-1g.10gb.me"), ElementsAre(Pair("1g.10gb+me", 1)));
  EXPECT_THAT(instancesOf("H100-80GB", "all-3g.40gb"), ElementsAre(Pair("3g.40gb", 2)));
  for (const gpu::Model& card : gpu::catalog()) {
    for (const gpu::MigProfile& profile : gpu::migProfilesOf(card.name)) {
      EXPECT_THAT(migConfigOf(card, "all-" + profile.labelName()).instances, Not(IsEmpty()));
    }
  }
}

TEST(MigConfig, BalancedIsAsMigPartedHasIt) {
  EXPECT_THAT(instancesOf("H200", "all-balanced"),
              ElementsAre(Pair("1g.18gb", 2), Pair("2g.35gb", 1), Pair("3g.71gb", 1)));
  EXPECT_THAT(instancesOf("A30", "all-balanced"),
              ElementsAre(Pair("1g.6gb", 2), Pair("2g.12gb", 1)));
}

TEST(MigConfig, ACardWithoutMigCanOnlyHaveItDisabled) {
  EXPECT_FALSE(migConfigOf(model("T4"), "all-disabled").isEnabled);
  EXPECT_THAT(errorOf([] { migConfigOf(model("T4"), "all-enabled"); }), HasSubstr("has no MIG"));
  EXPECT_THAT(errorOf([] { migConfigOf(model("A30"), "all-1g.5gb"); }), HasSubstr("all-1g.6gb"));
}

TEST(Products, AreMatchedByWholeWordsAndBySize) {
  const auto match = [](const char* product, std::int64_t memoryMib = 0) {
    return gpu::matchProduct(product, memoryMib).value_or(gpu::Model{"none"}).name;
  };
  EXPECT_EQ(match("Tesla-V100"), "V100");
  EXPECT_EQ(match("NVIDIA A100 80GB PCIe", 11441), "A100-80GB");
  EXPECT_EQ(match("nvidia-a100", 81000), "A100-80GB");
  EXPECT_EQ(match("NVIDIA-A100"), "A100-40GB");
  EXPECT_EQ(match("NVIDIA GB200 NVL"), "none");
  EXPECT_EQ(match("NVIDIA-L40"), "none");
}

}  // namespace
}  // namespace gpuscale::test
