#include "kube/quantity.h"

#include <limits>

#include "base/random.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using kube::Quantity;

Quantity q(std::string_view text) {
  return Quantity::parse(text).value_or(Quantity(-999));
}

TEST(Quantity, ReadsEveryFormExactly) {
  EXPECT_EQ(q("500m").milliValue(), 500);
  EXPECT_EQ(q(".5"), q("500m"));
  EXPECT_EQ(q("1."), q("1000m"));
  EXPECT_EQ(q("1.5Gi").value(), 1'610'612'736);
  EXPECT_EQ(q("12e6"), q("12M"));
  EXPECT_EQ(q("1E").value(), 1'000'000'000'000'000'000);
  EXPECT_EQ(q("+1E-3"), q("1m"));
  EXPECT_EQ(q("-2Ki").value(), -2048);
  EXPECT_EQ(q("9007199254740993").value(), 9'007'199'254'740'993);  // Not a double.
}

TEST(Quantity, ApproximatesAsADouble) {
  EXPECT_EQ(q("-1500m").approximate(), -1.5);
  EXPECT_EQ(q("1n").approximate(), 1e-9);
  EXPECT_EQ(q("4Ei").approximate(), 0x1p62);
}

TEST(Quantity, SumsHaveNoRoundingError) {
  Quantity sum = q("0.1");
  sum += q("0.2");
  EXPECT_EQ(sum, q("0.3"));
}

TEST(Quantity, RoundsUpAndSaturatesAsKubernetesDoes) {
  EXPECT_EQ(q("0.0000000001"), q("1n"));
  EXPECT_EQ(q("1e-99999"), q("1n"));
  EXPECT_EQ(q("100u").milliValue(), 1);
  EXPECT_EQ(q("1001m").value(), 2);
  EXPECT_EQ(q("0e99999"), Quantity());
  for (const char* huge :
       {"8Ei", "1e99999", "123456789012345678901234567890123456789012345678901234567890"}) {
    EXPECT_EQ(q(huge).value(), std::numeric_limits<std::int64_t>::max()) << huge;
  }
}

TEST(Quantity, RefusesWhatKubernetesRefuses) {
  for (const char* text :
       {"", ".", "Gi", "1 Gi", "1gi", "1GB", "1K", "1e", "1e1.5", "1.2.3", "--1", "1,5"}) {
    EXPECT_EQ(Quantity::parse(text), std::nullopt) << text;
  }
}

TEST(Quantity, WritesTheCanonicalForm) {
  EXPECT_EQ(q("1.5").toString(), "1500m");
  EXPECT_EQ(q("1.5Gi").toString(), "1536Mi");
  EXPECT_EQ(q("393216Mi").toString(), "384Gi");
  EXPECT_EQ(q("64000m").toString(), "64");
  EXPECT_EQ(q("2000").toString(), "2k");
}

TEST(Quantity, ReadsBackWhatItWrites) {
  Random random(1);
  const std::vector<std::string> suffixes = {"n", "u",  "m",  "",   "k",  "G",
                                             "E", "Ki", "Gi", "Pi", "e-4"};
  for (int i = 0; i < 2000; ++i) {
    const std::string text = std::to_string(random.below(100'000)) + '.' +
                             std::to_string(random.below(1000)) +
                             suffixes[random.below(suffixes.size())];
    ASSERT_TRUE(Quantity::parse(text)) << text;
    EXPECT_EQ(q(q(text).toString()), q(text)) << text;
  }
}

}  // namespace
}  // namespace gpuscale::test
