#include <fmt/format.h>

#include "base/text.h"
#include "simulator/report/plot.h"
#include "simulator/report/report.h"
#include "simulator/report/tables.h"

namespace gpuscale::simulator {
namespace {

/// A comment on GitHub holds 65,536 characters.
constexpr std::size_t kMostMarkdownRows = 20;
/// GitHub takes no comment of more than 65,536 characters.
constexpr std::size_t kMostMarkdownVariants = 100;

/// Text that could be taken for markup, a link or a mention goes into a code span, where nothing
/// is.
std::string asMarkdown(std::string_view raw) {
  std::string text = printable(raw);
  if (text.size() < 2 ||
      (text.find_first_of("\\`*_[]<>&|~$@#!") == std::string::npos &&
       text.find("://") == std::string::npos && text.find("www.") == std::string::npos))
    return text;
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  const char* gap = fence.size() > 1 ? " " : "";
  return fence + gap + text + gap + fence;
}

std::string markdownRow(const TableRow& row) {
  std::string line = "|";
  for (const std::string& cell : row) {
    line += ' ';
    for (const char c : asMarkdown(cell)) line += c == '|' ? "\\|" : std::string(1, c);
    line += " |";
  }
  return line + '\n';
}

std::string markdownTable(const Table& table) {
  if (table.isEmpty()) return "";
  std::string text =
      '\n' + markdownRow(table.rows[0]) + markdownRow(TableRow(table.rows[0].size(), "---"));
  for (const TableRow& row : std::span(table.rows).subspan(1)) text += markdownRow(row);
  return table.leftOut == 0 ? text : fmt::format("{}\n... and {} more.\n", text, table.leftOut);
}

std::string section(const Table& table) {
  return table.isEmpty()
             ? ""
             : fmt::format("\n#### {}\n{}", asMarkdown(table.title), markdownTable(table));
}

std::string fenced(const std::string& plot) {
  return plot.empty() ? "" : "\n```text\n" + plot + "```\n";
}

std::string heading(const std::string& title, const std::string& verdict, const std::string& what) {
  return fmt::format("### {}\n\n{}{}.\n", asMarkdown(title),
                     verdict.empty() ? "" : "**" + verdict + ".** ", what);
}

}  // namespace

std::string toMarkdown(const Result& result) {
  return heading(result.scenario, describeVerdict(result.expectations), describeSpan(result)) +
         markdownTable(expectationsTable(result)) + markdownTable(figuresTable(result)) +
         fenced(plotCourse(result)) + section(groupsTable(result)) +
         section(workloadsTable(result, kMostMarkdownRows)) +
         section(pendingTable(result, kMostMarkdownRows)) + section(storyTable(result));
}

std::string toMarkdown(const Study& study) {
  return heading(study.identity.title, describeVerdict(study.outcomes()), describeRuns(study)) +
         markdownTable(variantsTable(study, kMostMarkdownVariants)) +
         (study.identity.kind == "sweep" ? fenced(plotVariants(rankedVariants(study))) : "") +
         section(expectationsTable(study, kMostMarkdownRows));
}

}  // namespace gpuscale::simulator
