#include "simulator/verdict/outcome.h"

#include <fmt/format.h>

namespace gpuscale::simulator {

std::string Outcome::evidence() const {
  if (verdict == Verdict::kError) return error;
  std::string text;
  for (const auto& [path, value] : values)
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", path, value);
  return text;
}

Value Outcome::toValue() const {
  Value out = Value::map({{"expression", expression}, {"passed", verdict == Verdict::kPassed}});
  Value& seen = out.entry("values");
  for (const auto& [path, value] : values) seen.add(path, value);
  if (verdict == Verdict::kError) out.add("error", error);
  return out;
}

Outcome Outcome::decode(const Field& field) {
  Outcome outcome{.expression = field["expression"].string(), .error = field["error"].stringOr("")};
  if (!field["passed"].booleanOr(false))
    outcome.verdict = field["error"] ? Verdict::kError : Verdict::kFailed;
  for (const auto& [path, value] : field["values"].entries())
    outcome.values.emplace_back(path, value.string());
  return outcome;
}

const char* labelOf(Verdict verdict) {
  if (verdict == Verdict::kError) return "ERROR";
  return verdict == Verdict::kPassed ? "PASS" : "FAIL";
}

}  // namespace gpuscale::simulator
