#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/document/value.h"

namespace gpuscale::advisor {

enum class Severity : std::uint8_t {
  kTrap,  ///< It will go wrong.
  kNote,  ///< It may be meant, or depends on what the files don't say.
};

struct Finding {
  Severity severity = Severity::kTrap;
  std::string code;  ///< Stable, for scripts.
  std::string cause;
  std::string cure;
  std::set<std::string> subjects;  ///< "group a100", "Deployment default/infer".
};

/// Subjects that have one cause share a finding.
class Findings {
 public:
  void add(Severity severity, const std::string& code, const std::string& subject,
           const std::string& cause, const std::string& cure);

  void trap(const std::string& code, const std::string& subject, const std::string& cause,
            const std::string& cure) {
    add(Severity::kTrap, code, subject, cause, cure);
  }

  void note(const std::string& code, const std::string& subject, const std::string& cause,
            const std::string& cure) {
    add(Severity::kNote, code, subject, cause, cure);
  }

  /// Traps first, and then by code.
  [[nodiscard]] std::vector<Finding> all() const;
  [[nodiscard]] std::int64_t count(Severity severity) const;

 private:
  std::map<std::tuple<Severity, std::string, std::string, std::string>, std::set<std::string>>
      subjects_;
};

Value toValue(const Findings& findings);
std::string toText(const Findings& findings);

}  // namespace gpuscale::advisor
