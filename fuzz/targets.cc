#include "fuzz/targets.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "base/document/csv.h"
#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/document/writer.h"
#include "base/error.h"
#include "base/text.h"
#include "cel/program.h"
#include "kube/quantity.h"

namespace gpuscale::fuzz {
namespace {

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

/// Empty if `read` refuses its input, which it must do by naming the file.
template <typename Read>
auto unlessRefused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError& error) {
    require(std::string_view(error.what()).starts_with("input:"),
            std::string("the message does not name the file: ") + error.what());
    return std::nullopt;
  }
}

std::optional<std::string> textOf(std::string_view bytes) {
  return unlessRefused([&] { return decodeText(std::string(bytes), "input"); });
}

void checkQuantity(std::string_view input) {
  const std::optional<kube::Quantity> quantity = kube::Quantity::parse(input);
  if (!quantity) return;
  const std::string text = quantity->toString();
  require(kube::Quantity::parse(text) == quantity, text + " reads back as another quantity");
  require((quantity->value() == 0) == quantity->isZero(), text + " is rounded to zero");
  require((quantity->milliValue() < 0) == (quantity->approximate() < 0), text + " changes sign");
}

void checkDuration(std::string_view input) {
  const std::optional<Duration> duration = parseDuration(input);
  if (!duration) return;
  const std::string text = formatDuration(*duration);
  require(*duration >= Duration::zero() && *duration <= kLongestDuration, "it is out of range");
  require(parseDuration(text) == duration, text + " reads back as another duration");
}

/// The same variable is there with and without a type, for the checker and for the evaluator.
void checkCel(std::string_view input) {
  using cel::Type;
  using cel::Value;
  static const Value kRecord =
      Value::map({{"n", Value(std::int64_t{7})},
                  {"r", Value(0.5)},
                  {"s", Value("NVIDIA A100 é")},
                  {"q", Value(kube::Quantity(80, kube::Quantity::Notation::kBinary))},
                  {"l", Value::list({Value(std::int64_t{1}), Value(std::int64_t{2})})},
                  {"m", Value::mapWithDefault({{"a", Value(true)}}, Value(false))}});
  static const Type kType =
      Type::object("Record", {{"n", Type::integer()},
                              {"r", Type::real()},
                              {"s", Type::string()},
                              {"q", Type::quantity()},
                              {"l", Type::list(Type::integer())},
                              {"m", Type::map(Type::string(), Type::boolean())}});
  static const Value::Fields kVariables = {{"x", kRecord}, {"y", kRecord}};
  for (const cel::Numbers numbers : {cel::Numbers::kStrict, cel::Numbers::kMixed}) {
    try {
      const auto program =
          cel::Program::compile(input, {{"x", kType}, {"y", Type::dyn()}}, numbers);
      require(program.inputs(kVariables).empty() || !program.paths().empty(),
              "it reads a variable, and names no path");
      require(!program.evaluate(kVariables).toString().empty(), "its value has no text");
    } catch (const cel::CompileError& error) {
      require(*error.what() != '\0', "it is refused with no cause");
    } catch (const cel::EvaluationError& error) {
      require(*error.what() != '\0', "it fails with no cause");
    }
  }
}

void checkCsv(std::string_view input) {
  constexpr auto kColumns = std::to_array<std::string_view>({"a", "b"});
  const std::optional<std::string> text = textOf(input);
  if (!text) return;
  unlessRefused([&] {
    CsvReader table(*text, "input", kColumns);
    std::int64_t rows = 0;
    while (table.next()) {
      require(++rows <= std::ranges::count(*text, '\n'), "it has more rows than lines");
      require(trim(table.cell("a")) == table.cell("a"), "a cell is not trimmed");
      if (!table.cell("b").empty()) require(table.integer("b", 1'000'000) >= 0, "b is negative");
    }
    return rows;
  });
}

/// YAML has only text where JSON has numbers and booleans.
bool sameText(const Value& a, const Value& b) {
  return a.isNull() == b.isNull() && a.isList() == b.isList() && a.isMap() == b.isMap() &&
         a.text() == b.text() && a.keys() == b.keys() &&
         std::ranges::equal(a.items(), b.items(), sameText);
}

void checkYaml(std::string_view input) {
  const std::optional<std::string> text = textOf(input);
  if (!text) return;
  const auto checkRoundTrip = [](const Document& document) {
    const Value wrapped = Value::map({{"it", document.root}});
    for (const std::string& written : {toCompactJson(wrapped), toYaml(wrapped)}) {
      // YAML can't hold Unicode's noncharacters, and has this in their place.
      if (written.find("\ufffd") != std::string::npos) continue;
      std::string problem = "it is another document";
      try {
        const Document again = readDocument(decodeText(written, "written"), {.source = "written"});
        if (sameText(again.root, wrapped)) continue;
      } catch (const InputError& error) {
        problem = error.what();
        if (problem.find("levels deep") != std::string::npos) continue;  // By the wrapping.
      }
      require(false, problem.append(", after it was written as ").append(written));
    }
  };
  for (const bool kubernetes : {false, true}) {
    unlessRefused([&] {
      readDocuments(*text, {.source = "input", .kubernetes = kubernetes}, checkRoundTrip);
      return true;
    });
  }
}

}  // namespace

Check findCheck(std::string_view name) {
  static const std::map<std::string_view, Check> kChecks = {{"cel", checkCel},
                                                            {"csv", checkCsv},
                                                            {"duration", checkDuration},
                                                            {"quantity", checkQuantity},
                                                            {"yaml", checkYaml}};
  const auto found = kChecks.find(name);
  return found == kChecks.end() ? nullptr : found->second;
}

}  // namespace gpuscale::fuzz
