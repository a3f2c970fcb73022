#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/table.h"
#include "simulator/result/result.h"
#include "simulator/study/study.h"

// What the text, the Markdown and the HTML have in common.
namespace gpuscale::simulator {

struct Table {
  std::string title;
  std::vector<TableRow> rows;  ///< The first has the heads.
  std::size_t leftOut = 0;

  [[nodiscard]] bool isEmpty() const { return rows.size() < 2; }
};

std::string inWholeSeconds(Duration duration);
std::string inWholeSeconds(double seconds);

/// "8h under policy stock".
std::string describeSpan(const Result& result);
/// "12 runs", or "3 of 12 runs" for a shard.
std::string describeRuns(const Study& study);

/// A row for each figure, and a column for each run. The later ones show their change from the
/// first.
Table figuresTable(std::span<const std::pair<std::string, Headline>> runs);
/// Beside its baseline, if it has one.
Table figuresTable(const Result& result);

Table groupsTable(const Result& result);

// These have at most `most` rows. Of too many workloads, those that fared worst are kept.
Table workloadsTable(const Result& result, std::size_t most);
Table pendingTable(const Result& result, std::size_t most);
Table keptTable(const Result& result, std::size_t most);

/// "The story of default/train-0, ...", with a row for each event. Empty if there is none.
Table storyTable(const Result& result);

/// Cheapest first.
std::vector<Variant> rankedVariants(const Study& study);
/// A comparison's variants side by side, or a sweep's first `most` in the order of
/// rankedVariants().
Table variantsTable(const Study& study, std::size_t most = SIZE_MAX);

/// The verdict, the expression and what it saw. Of a study, only those that did not pass.
Table expectationsTable(const Result& result);
Table expectationsTable(const Study& study, std::size_t most);

/// "FAIL: 2 of 3 expectations held". Empty if there are none.
std::string describeVerdict(std::span<const Outcome> outcomes);

}  // namespace gpuscale::simulator
