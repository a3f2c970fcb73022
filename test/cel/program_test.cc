#include "cel/program.h"

#include <array>
#include <set>

#include "base/random.h"
#include "test/cel/expressions.h"

namespace gpuscale::test {
namespace {

using cel::Program;
using cel::Type;
using cel::Value;
using testing::ElementsAre;
using testing::HasSubstr;

/// `body` inside cel.bind()s that start with x = `first` and then set x = `step`, `times` times.
std::string iterated(const std::string& first, const std::string& step, int times,
                     const std::string& body) {
  return "cel.bind(x, " + first + ", " + repeated("cel.bind(x, " + step + ", ", times) + body +
         repeated(")", times + 1);
}

std::string nestedLoops(int levels) {
  return repeated("[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].all(i, ", levels) + "true" +
         repeated(")", levels);
}

Value::Fields report() {
  const Value group = Value::map({{"peak", Value(std::int64_t{14})}, {"cost", Value()}});
  return {{"groups", Value::map({{"a100", group}})}, {"cost", Value(812.5)}};
}

Program overReport(std::string_view source) {
  return Program::compile(source, {{"groups", Type::dyn()}, {"cost", Type::real()}});
}

TEST(CelProgram, ComputesAValueOfAnyType) {
  EXPECT_EQ(overReport("cost * 2.0").evaluate(report()), Value(1625.0));
  EXPECT_EQ(overReport("groups.map(name, groups[name])").evaluate(report()).toString(),
            R"([{"cost": null, "peak": 14}])");
}

TEST(CelProgram, ComparesNullOnlyForEquality) {
  EXPECT_TRUE(overReport("groups.a100.cost == null").test(report()));
  EXPECT_THROW((void)overReport("groups.a100.cost <= 5").test(report()), cel::EvaluationError);
}

TEST(CelProgram, FailsOnAVariableThatIsMissingOrNotAsDeclared) {
  const Program program = overReport("cost > 1.0");
  EXPECT_THROW((void)program.test({}), cel::EvaluationError);
  EXPECT_THROW((void)program.test({{"cost", Value("high")}}), cel::EvaluationError);
}

TEST(CelProgram, ListsThePathsThatItNames) {
  const Program program = overReport(
      "groups['a100'].peak <= 12 && cost > 0.0 && groups.h100.peak > 0 && [1].all(x, x < cost)");
  std::vector<std::string> shown;
  for (const auto& [path, value] : program.inputs(report())) {
    shown.push_back(path + " = " + value.toString());
  }
  EXPECT_THAT(shown, ElementsAre("groups['a100'].peak = 14", "cost = 812.5"));
}

TEST(CelProgram, GivesTheLineOfAnErrorIfThereAreSeveral) {
  EXPECT_THAT(outcomeOf("true && // Why.\n  nothing"), HasSubstr("line 2, column 3: unknown"));
  EXPECT_THAT(outcomeOf("nothing\n"), HasSubstr("error: column 1: unknown"));
}

TEST(CelValue, IsWrittenSoThatItReadsBackTheSame) {
  for (const char* source :
       {"null", "[-1, 2]", "1u", "2.0", "1e+100", R"("a\"\n")", R"({1: quantity("80Gi")})",
        R"(optional.of(semver("1.2.3-rc.1+b")))", "optional.none()"}) {
    EXPECT_EQ(Program::compile(source, {}).evaluate({}).toString(), source);
  }
}

TEST(CelLimits, BoundTheLengthOfAnExpression) {
  EXPECT_EQ(outcomeOf("true" + repeated(" ", 10'236)), "true");
  EXPECT_THAT(outcomeOf("true" + repeated(" ", 10'237)), HasSubstr("at most 10240"));
}

TEST(CelLimits, BoundEveryKindOfDepth) {
  for (const std::string& deep :
       {repeated("(", 10'000), repeated("[", 10'000), repeated("{1:", 3000), repeated("-(", 5000),
        repeated("f(", 5000), repeated("1||1&&1<1+1*(", 700), repeated("1?1:", 2500),
        "1" + repeated("+1", 5000), "a" + repeated(".a", 5000), "a" + repeated("[0]", 3000)}) {
    EXPECT_THAT(outcomeOf(deep), HasSubstr("more than 250 levels deep")) << deep.substr(0, 20);
  }
  expectTrue({
      "0" + repeated("+1", 240) + " == 240",
      repeated("(", 240) + "true" + repeated(")", 240),
      repeated("[1].all(x, ", 240) + "true" + repeated(")", 240),
      repeated("false||", 1400) + "true",
      repeated("!", 10'000) + "true",
  });
}

TEST(CelLimits, BoundTheCostEvenWhereAnErrorWouldBeAbsorbed) {
  EXPECT_EQ(outcomeOf(nestedLoops(4)), "true");
  EXPECT_THAT(outcomeOf(nestedLoops(6) + " || true"), HasSubstr("cost"));
}

TEST(CelLimits, ChargeAnAbsorbedErrorByHowFarItRises) {
  const auto absorbing = [](int levels) {
    return "'" + repeated("a", 1000) + "'.split('').all(x, 1 / 0" + repeated(" + 1", levels) +
           " == 0 || true)";
  };
  EXPECT_EQ(outcomeOf(absorbing(1)), "true");
  EXPECT_THAT(outcomeOf(absorbing(200)), HasSubstr("cost"));
}

TEST(CelLimits, BoundWhatAnExpressionBuilds) {
  expectRunTimeErrors({
      {iterated("'a'", "x + x", 60, "x == ''"), "cost"},
      {iterated("[1]", "x + x", 60, "x == []"), "cost"},
      {iterated("'" + repeated("a", 5000) + "'", "x.replace('a', x)", 3, "x == ''"), "cost"},
      {iterated("[1]", "[x, x]", 60, "x == x"), "too large"},
      {iterated("1", "{dyn(1): x, dyn(2): x}", 60, "x == x"), "too large"},
      {iterated("1", "[[[[[x]]]]]", 60, "x == x"), "too deep"},
      {iterated("quantity('1E')", "x.add(x)", 60, "sign(x) > 0"), "quantity overflow"},
  });
}

TEST(CelLimits, DoNotBoundTheSizeOfAVariable) {
  const Value large = Value::list(std::vector(2000, Value(repeated("a", 10'000))));
  EXPECT_TRUE(
      overReport("groups.all.size() == 2000").test({{"groups", Value::map({{"all", large}})}}));
}

TEST(CelProgram, AnswersAnyTextWithAValueOrOneOfItsOwnErrors) {
  constexpr std::array<std::string_view, 24> kPieces = {
      "true", "1",  "0",  "'a'", "x", "device", ".driver", ".size()", "dyn(", "(", ")",    "[",
      "]",    "==", "&&", "/",   "-", "?",      ":",       ",",       "\\",   "'", "\xff", "{"};
  Random random(1);
  std::set<std::string> outcomes;
  for (int i = 0; i < 5000; ++i) {
    std::string text;
    for (std::size_t n = random.below(6); n > 0; --n) {
      text += kPieces.at(random.below(kPieces.size()));
    }
    const std::string outcome = outcomeOf(text);
    outcomes.insert(outcome.substr(0, outcome.find(':')));
  }
  EXPECT_THAT(outcomes, testing::IsSupersetOf({"true", "compile error"}));
}

TEST(CelStrings, SurviveSplittingAndJoining) {
  constexpr std::array<std::string_view, 4> kLetters = {"a", "b", "é", "😀"};
  const Program laws = Program::compilePredicate(
      "s.split(t).join(t) == s && s.split('').size() == s.size() &&"
      "(t == '' || s.split(t).join('-') == s.replace(t, '-')) &&"
      "(!s.contains(t) || s.substring(s.lastIndexOf(t)).startsWith(t))",
      {{"s", Type::string()}, {"t", Type::string()}});
  Random random(2);
  const auto text = [&](std::size_t bound) {
    std::string letters;
    for (std::size_t n = random.below(bound); n > 0; --n) letters += kLetters.at(random.below(4));
    return Value(letters);
  };
  for (int i = 0; i < 500; ++i) {
    const Value::Fields variables = {{"s", text(9)}, {"t", text(3)}};
    EXPECT_TRUE(laws.test(variables)) << Value::map(variables).toString();
  }
}

}  // namespace
}  // namespace gpuscale::test
