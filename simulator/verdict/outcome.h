#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/document/field.h"

namespace gpuscale::simulator {

/// From the best to the worst.
enum class Verdict : std::uint8_t {
  kPassed,
  kFailed,
  kError,  ///< It has no answer, as when it reads a cost that is null. That is bad input.
};

/// What became of one expectation.
struct Outcome {
  std::string expression;
  Verdict verdict = Verdict::kPassed;
  std::vector<std::pair<std::string, std::string>> values;  ///< What it saw, by path.
  std::string error;

  /// "cost = 812.4, baseline.cost = 700", or the error.
  [[nodiscard]] std::string evidence() const;

  [[nodiscard]] Value toValue() const;
  static Outcome decode(const Field& field);
};

inline Verdict worstOf(std::span<const Outcome> outcomes) {
  return outcomes.empty() ? Verdict::kPassed
                          : std::ranges::max_element(outcomes, {}, &Outcome::verdict)->verdict;
}

/// "PASS", "FAIL" or "ERROR".
const char* labelOf(Verdict verdict);

}  // namespace gpuscale::simulator
