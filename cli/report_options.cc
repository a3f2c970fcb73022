#include "cli/report_options.h"

#include <set>

#include "base/document/text_file.h"
#include "base/error.h"
#include "base/log.h"
#include "cli/shared_options.h"
#include "simulator/report/report.h"

namespace gpuscale::cli {
namespace {

using simulator::Outcome;
using simulator::Verdict;

template <typename Report>
void writeAll(const ReportOptions& options, const Report& report) {
  if (options.format == "json") print(toJson(toValue(report)));
  if (options.format == "markdown") print(toMarkdown(report));
  if (options.format == "text") print(toText(report));
  if (options.json) writeTextFile(*options.json, toJson(toValue(report)));
  if (options.junit) writeTextFile(*options.junit, toJunit(report));
  if (options.html) writeTextFile(*options.html, toHtml(report));
}

/// A CI log shows standard error, wherever the result has gone.
Exit conclude(const ReportOptions& options, std::span<const Outcome> outcomes) {
  std::set<std::string> told;
  for (const Outcome& outcome : outcomes) {
    const bool isNews = outcome.verdict == Verdict::kError ||
                        (outcome.verdict == Verdict::kFailed && options.format != "text");
    if (isNews && told.insert(outcome.expression).second)
      log::error(outcome.expression + " does not hold: " + outcome.evidence());
  }
  const Verdict verdict = worstOf(outcomes);
  if (verdict == Verdict::kError) return Exit::kBadInput;
  return verdict == Verdict::kFailed ? Exit::kNo : Exit::kYes;
}

}  // namespace

void ReportOptions::addTo(const Command& command) {
  command.choice({"-o,--output", "FORMAT", "How to print the result"}, format,
                 {"text", "json", "markdown"});
  command.option({"--json", "FILE", "Also write the result as JSON"}, json);
  command.option({"--junit", "FILE", "Write the expectations as JUnit XML"}, junit);
  command.option({"--report", "FILE", "Write charts and decisions as one HTML page"}, html);
}

void ReportOptions::check() const {
  std::set<std::filesystem::path> seen;
  for (const auto* file : {&json, &junit, &html}) {
    if (!*file) continue;
    checkWritable(**file);
    const std::filesystem::path path = std::filesystem::absolute(**file).lexically_normal();
    if (!seen.insert(path).second && path != "/dev/null")
      throw InputError(**file + ": expected another file for each of --json, --junit and --report");
  }
}

Exit ReportOptions::deliver(const simulator::Result& result) const {
  writeAll(*this, result);
  return conclude(*this, result.expectations);
}

Exit ReportOptions::deliver(const simulator::Study& study) const {
  writeAll(*this, study);
  return conclude(*this, study.outcomes());
}

}  // namespace gpuscale::cli
