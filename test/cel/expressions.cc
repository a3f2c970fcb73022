#include "test/cel/expressions.h"

namespace gpuscale::test {
namespace {

using cel::Type;
using cel::Value;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

Type deviceType() {
  const auto byDomain = [](const Type& value) {
    return Type::map(Type::string(), Type::map(Type::string(), value));
  };
  return Type::object("device", {{"driver", Type::string()},
                                 {"attributes", byDomain(Type::dyn())},
                                 {"capacity", byDomain(Type::quantity())}});
}

Value device() {
  const auto byDomain = [](const Value::Fields& values) {
    return Value::mapWithDefault({{"gpu.nvidia.com", Value::map(values)}}, Value::map({}));
  };
  const Value attributes = byDomain({
      {"type", Value("gpu")},
      {"productName", Value("NVIDIA A100-SXM4-80GB")},
      {"index", Value(std::int64_t{3})},
      {"mig", Value(false)},
      {"driverVersion", Value(cel::Semver{550, 54, 15})},
  });
  const Value capacity = byDomain(
      {{"memory",
        Value(kube::Quantity(80LL * 1024 * 1024 * 1024, kube::Quantity::Notation::kBinary))}});
  return Value::map(
      {{"driver", Value("gpu.nvidia.com")}, {"attributes", attributes}, {"capacity", capacity}});
}

void expectFailures(const std::string& stage, std::initializer_list<Failure> failures) {
  for (const auto& [expression, message] : failures) {
    EXPECT_THAT(outcomeOf(expression), AllOf(StartsWith(stage), HasSubstr(std::string(message))))
        << expression;
  }
}

}  // namespace

std::string outcomeOf(std::string_view expression) {
  try {
    const auto program = cel::Program::compilePredicate(expression, {{"device", deviceType()}});
    return program.test({{"device", device()}}) ? "true" : "false";
  } catch (const cel::CompileError& error) {
    return std::string("compile error: ") + error.what();
  } catch (const cel::EvaluationError& error) {
    return std::string("run-time error: ") + error.what();
  }
}

void expectTrue(std::initializer_list<std::string_view> expressions) {
  for (const auto expression : expressions) EXPECT_EQ(outcomeOf(expression), "true") << expression;
}

void expectFalse(std::initializer_list<std::string_view> expressions) {
  for (const auto expression : expressions) EXPECT_EQ(outcomeOf(expression), "false") << expression;
}

void expectCompileErrors(std::initializer_list<Failure> failures) {
  expectFailures("compile error", failures);
}

void expectRunTimeErrors(std::initializer_list<Failure> failures) {
  expectFailures("run-time error", failures);
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace gpuscale::test
