#include "advisor/check/findings.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "advisor/phrases.h"
#include "base/text.h"

namespace gpuscale::advisor {
namespace {

const char* nameOf(Severity severity) {
  return severity == Severity::kTrap ? "trap" : "note";
}

}  // namespace

void Findings::add(Severity severity, const std::string& code, const std::string& subject,
                   const std::string& cause, const std::string& cure) {
  subjects_[{severity, code, cause, cure}].insert(subject);
}

std::vector<Finding> Findings::all() const {
  std::vector<Finding> findings;
  for (const auto& [key, subjects] : subjects_) {
    const auto& [severity, code, cause, cure] = key;
    findings.push_back({severity, code, cause, cure, subjects});
  }
  return findings;
}

std::int64_t Findings::count(Severity severity) const {
  return std::ranges::count(subjects_, severity,
                            [](const auto& entry) { return std::get<Severity>(entry.first); });
}

Value toValue(const Findings& findings) {
  const auto encode = [](const Finding& finding) {
    return Value::map({{"severity", nameOf(finding.severity)},
                       {"code", finding.code},
                       {"subjects", Value::listOf(finding.subjects, std::identity())},
                       {"cause", finding.cause},
                       {"cure", finding.cure}});
  };
  return Value::map({{"traps", findings.count(Severity::kTrap)},
                     {"notes", findings.count(Severity::kNote)},
                     {"findings", Value::listOf(findings.all(), encode)}});
}

std::string toText(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings.all()) {
    text += fmt::format("{} {}: {}\n  cause: {}\n  cure:  {}\n\n", nameOf(finding.severity),
                        finding.code, printable(listed(finding.subjects, 5)),
                        printable(finding.cause), printable(finding.cure));
  }
  return text + fmt::format("{}, {}.\n", counted(findings.count(Severity::kTrap), "trap"),
                            counted(findings.count(Severity::kNote), "note"));
}

}  // namespace gpuscale::advisor
