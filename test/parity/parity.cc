// gpuscale_parity SCENARIO: plays it in virtual time, and on a fresh control plane against the
// autoscaler of CLUSTER_AUTOSCALER_BIN. It prints a row of the table in docs/parity.md, and exits
// with 1 if the two differ. scripts/parity runs it for each scenario.

#include <iostream>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"
#include "test/support/live_run.h"

namespace gpuscale::test {
namespace {

Value resultOf(const Finished& run) {
  if (run.status != 0 && run.status != 1) throw SystemError(run.errors);
  return readDocument(run.output, {"the result"}).root;
}

std::string waitIn(const Value& result) {
  return fmt::format("{:.0f}", parseNumber(at(result, "waitSeconds/p95")).value_or(0));
}

bool compare(const std::string& scenario) {
  const Document document = readDocumentFile(scenario, nullptr);
  const std::string version = Field(document)["autoscaler"]["version"].stringOr("1.36");
  if (version != fmt::format("1.{}", StockAutoscaler::minorVersion()))
    throw InputError("it needs cluster-autoscaler " + version);
  const std::vector<std::string> flags = quickFlagsFor(scenario);
  const Value simulated =
      resultOf(gpuscale(withAutoscalerFlags({"simulate", scenario, "-o", "json"}, flags)));
  const std::unique_ptr<ControlPlane> plane = ControlPlane::start();
  if (!plane) throw SystemError(kNoControlPlane);
  const Value real = resultOf(playAgainstAutoscaler(*plane, scenario, flags));

  const std::string text = readTextFile(scenario);
  const bool agree = sizesIn(simulated) == sizesIn(real);
  std::cout << fmt::format(
      "| `{}` | {} | {} | {} | {} | {} / {} |\n", std::filesystem::path(scenario).stem().string(),
      text.substr(2, text.find('\n') - 2), version, sizesIn(real),
      agree ? "the same" : "**" + sizesIn(simulated) + "**", waitIn(real), waitIn(simulated));
  return agree;
}

}  // namespace
}  // namespace gpuscale::test

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: gpuscale_parity SCENARIO\n";
    return 2;
  }
  try {
    return gpuscale::test::compare(argv[1]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << argv[1] << ": " << error.what() << '\n';
    return 3;
  }
}
