#include "simulator/verdict/expectation.h"

#include <fmt/format.h>

#include "base/text.h"
#include "simulator/verdict/schema.h"

namespace gpuscale::simulator {
namespace {

constexpr const char* kBaseline = "baseline";

std::string show(const cel::Value& value) {
  constexpr std::size_t kMostWeight = 200;
  if (value.kind() == cel::Kind::kDouble) return formatNumber(value.asDouble(), 6);
  if (value.weight() <= kMostWeight || value.kind() == cel::Kind::kString) return value.toString();
  const bool isList = value.kind() == cel::Kind::kList;
  return fmt::format(
      "({})", counted(isList ? std::ssize(value.asList()) : std::ssize(value.asMap()), "item"));
}

}  // namespace

Expectation Expectation::decode(const Field& field) {
  if (field.isMap()) field.fail("expected an expression; put one that holds \": \" in quotes");
  std::map<std::string, cel::Type> variables = resultType().fields();
  variables.emplace(kBaseline, resultType());
  try {
    Expectation expectation(
        field.location(),
        cel::Program::compilePredicate(trim(field.string()), variables, cel::Numbers::kMixed));
    if (expectation.program_.paths().empty())
      field.fail("it reads nothing of the result, so it would always say the same");
    return expectation;
  } catch (const cel::CompileError& error) {
    field.fail(error.what());
  }
}

void Expectation::checkKeys(const KnownKeys& known, bool inBaseline) const {
  for (cel::Program::Path path : program_.paths()) {
    if ((path[0] == kBaseline) != inBaseline) continue;
    if (inBaseline) path.erase(path.begin());
    if (path.size() < 2 || (path[0] != "groups" && path[0] != "workloads")) continue;
    const bool isGroup = path[0] == "groups";
    const std::set<std::string>& names = isGroup ? known.groups : known.workloads;
    if (names.contains(path[1])) continue;
    const std::vector<std::string_view> choices(names.begin(), names.end());
    throw InputError(fmt::format(
        "{}: there is no {} {}; {}", location_, isGroup ? "group" : "workload", quote(path[1]),
        choices.empty() ? "the scenario has none" : suggest(path[1], choices)));
  }
}

bool Expectation::reads(std::string_view variable) const {
  return std::ranges::any_of(program_.paths(),
                             [&](const auto& path) { return path[0] == variable; });
}

bool Expectation::readsBaseline() const {
  return reads(kBaseline);
}

Outcome Expectation::judge(const cel::Value::Fields& variables) const {
  Outcome outcome{program_.source()};
  const auto fail = [&](std::string_view problem) {
    outcome.verdict = Verdict::kError;
    outcome.error = fmt::format("{}: {}", location_, problem);
    return outcome;
  };
  if (readsBaseline() && !variables.contains(kBaseline))
    return fail("it reads the baseline; give --baseline RESULT, or --no-baseline to leave it out");
  for (const auto& [path, value] : program_.inputs(variables)) {
    // Checked here, since || and && would let the error pass.
    if (value.kind() == cel::Kind::kNull)
      return fail(path + " is null, as a group has no pricePerHour");
    outcome.values.emplace_back(path, show(value));
  }
  try {
    outcome.verdict = program_.test(variables) ? Verdict::kPassed : Verdict::kFailed;
  } catch (const cel::EvaluationError& error) {
    return fail(error.what());
  }
  return outcome;
}

}  // namespace gpuscale::simulator
