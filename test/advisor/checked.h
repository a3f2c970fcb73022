#pragma once

#include <string>
#include <vector>

#include "advisor/check/check.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {

/// A group of 8 cores and 32Gi, as an item of a list. `keys` are flow YAML without the braces.
inline std::string groupWith(const std::string& keys, const std::string& name = "g") {
  return "- {name: " + name + ", maxSize: 9, resources: {cpu: 8, memory: 32Gi}, " + keys + "}\n";
}

inline constexpr const char* kPluginCards = "gpu: {model: T4, count: 4}";
inline constexpr const char* kDraCards = "gpu: {model: T4, count: 4, expose: dra}";

/// One run of `check`.
struct Checked {
  std::string groups;
  std::string manifests;
  advisor::CheckOptions options;

  [[nodiscard]] advisor::Findings findings() const {
    Warnings warnings;
    return advisor::check(groupsOf(groups), objectsOf(manifests), options, warnings);
  }

  /// Those of one code as "trap group g: cause; cure: cure", a line each.
  [[nodiscard]] std::string about(const std::string& code) const {
    std::string text;
    for (const advisor::Finding& finding : findings().all()) {
      if (finding.code != code) continue;
      text += finding.severity == advisor::Severity::kTrap ? "trap" : "note";
      for (const std::string& subject : finding.subjects) text += ' ' + subject;
      text += ": " + finding.cause + "; cure: " + finding.cure + '\n';
    }
    return text;
  }
};

/// `sick` has a finding of `code` that holds `text`. None of `cured` has one, nor any other trap.
inline void expectCure(const std::string& code, const Checked& sick, const std::string& text,
                       const std::vector<Checked>& cured) {
  EXPECT_THAT(sick.about(code), HasSubstr(text));
  for (const Checked& well : cured) {
    EXPECT_EQ(well.about(code), "");
    EXPECT_EQ(well.findings().count(advisor::Severity::kTrap), 0) << toText(well.findings());
  }
}

inline advisor::CheckOptions flagged(std::vector<std::string> flags, std::string version = "1.36") {
  return {.autoscalerVersion = std::move(version), .flags = std::move(flags)};
}

}  // namespace gpuscale::test
