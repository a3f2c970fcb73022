#include "base/text.h"

#include <array>

#include "base/random.h"
#include "base/table.h"
#include "base/time.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

TEST(Duration, ReadsGoSyntaxAndDays) {
  EXPECT_EQ(parseDuration("0"), 0s);
  EXPECT_EQ(parseDuration("1h30m"), 90min);
  EXPECT_EQ(parseDuration("1.5h"), 90min);
  EXPECT_EQ(parseDuration(".5s"), 500ms);
  EXPECT_EQ(parseDuration("2d 3h"), 51h);
  EXPECT_EQ(parseDuration("1500us"), 1500us);
}

TEST(Duration, RefusesWhatHasNoOneMeaning) {
  for (const char* text :
       {"", "90", "-5s", "s", "1x", "1..5s", "1M", "300y", "999999999h", "5 minutes"}) {
    EXPECT_EQ(parseDuration(text), std::nullopt) << text;
  }
}

TEST(Duration, ReadsBackWhatItWrites) {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const Duration duration(random.below(kLongestDuration.count()) >> random.below(50));
    EXPECT_EQ(parseDuration(formatDuration(duration)), duration);
  }
  EXPECT_EQ(formatDuration(150s), "2m30s");
}

TEST(Timestamp, ReadsOffsetsAndWritesUtc) {
  const Time time = parseTimestamp("2026-03-01T01:30:00.25+02:00").value_or(Time());
  EXPECT_EQ(formatTimestamp(time), "2026-02-28T23:30:00Z");
  EXPECT_EQ(formatMicroTimestamp(time), "2026-02-28T23:30:00.250000Z");
  EXPECT_EQ(parseTimestamp("infinite-future"), std::nullopt);
}

TEST(Text, AnIntegerMayEndInZerosButNotInAThousandsGroup) {
  EXPECT_EQ(parseInteger(" +8.0 "), 8);
  for (const char* text : {"12.000", "8.5", "1e3", "0x10", "+-1", "99999999999999999999", ""}) {
    EXPECT_EQ(parseInteger(text), std::nullopt) << text;
  }
}

TEST(Text, NumbersLoseTrailingZerosOnlyAfterThePoint) {
  EXPECT_EQ(formatNumber(100, 6), "100");
  EXPECT_EQ(formatNumber(32.77 * 4, 6), "131.08");
  EXPECT_EQ(formatNumber(-1e-9, 6), "0");
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  constexpr auto kChoices = std::to_array<std::string_view>({"maxSize", "labels"});
  EXPECT_EQ(suggest("max_size", kChoices), "did you mean \"maxSize\"?");
  EXPECT_EQ(suggest("zebra", kChoices), "expected one of: maxSize, labels");
}

TEST(Table, ControlCharactersStayText) {
  EXPECT_EQ(formatTable({{"a\x1b[2J", "b"}, {"c\n", "d"}}), "a\\x1b[2J  b\nc\\x0a     d\n");
}

}  // namespace
}  // namespace gpuscale::test
