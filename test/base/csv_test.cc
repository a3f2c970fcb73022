#include "base/document/csv.h"

#include <array>

#include <fmt/format.h>

#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

std::vector<std::string> rowsOf(const std::string& text) {
  constexpr auto kColumns = std::to_array<std::string_view>({"name", "cpu_milli"});
  CsvReader row(text, "t.csv", kColumns);
  std::vector<std::string> rows;
  while (row.next())
    rows.push_back(fmt::format("{}={}", row.cell("name"), row.integer("cpu_milli", 99)));
  return rows;
}

TEST(Csv, ReadsTheSameHoweverASpreadsheetWroteIt) {
  for (const char* text : {"name,cpu_milli\na,1\nb,2", "cpu_milli;name\n1;a\n2;b\n",
                           "Name\tCPU milli\t\na\t1\t\nb\t2\t\n",
                           "My trace, 2026\n\n\"name\",\"cpu_milli\"\n\"a\", 1\n,\n\n# "
                           "note\nname,cpu_milli\nb ,2.0\n"}) {
    EXPECT_THAT(rowsOf(text), ElementsAre("a=1", "b=2")) << text;
  }
}

TEST(Csv, QuotedCellsHoldSeparatorsQuotesAndLines) {
  EXPECT_THAT(rowsOf("name,cpu_milli\n\"a,\"\"x\"\"\nb\",1\n"), ElementsAre("a,\"x\"\nb=1"));
}

TEST(Csv, ScientificNotationCountsOnlyIfItShowsEveryDigit) {
  EXPECT_THAT(rowsOf("name,cpu_milli\na,1.2E+01\nb,7.0000E+00\n"), ElementsAre("a=12", "b=7"));
  for (const std::string number : {"1.E+01", "1.25E+01", "1.2E+-1", "E+1"}) {
    EXPECT_THAT(errorOf([&] { rowsOf("name,cpu_milli\na," + number); }), HasSubstr("plain digits"))
        << number;
  }
}

TEST(Csv, AnErrorNamesItsLine) {
  const auto problemIn = [](const char* text) { return errorOf([&] { rowsOf(text); }); };
  EXPECT_THAT(problemIn("name,cpu_milli\n\"a\nb\",1\nc,x\n"),
              HasSubstr("t.csv:4: cpu_milli: expected a whole"));
  EXPECT_THAT(problemIn("name,cpu_milli\na,1,000\n"), HasSubstr("t.csv:2: expected 2 cells"));
  EXPECT_THAT(problemIn("name,cpu_milli\n\"a,1\n"), HasSubstr("t.csv:2: a quote that opens here"));
  EXPECT_THAT(problemIn("name,cpu\na,1\n"), HasSubstr("found none with cpu_milli"));
  EXPECT_THAT(problemIn("name,cpu_milli,name\n"), HasSubstr("there twice"));
}

}  // namespace
}  // namespace gpuscale::test
