#include "test/support/live_run.h"

#include <fmt/format.h>

#include "base/document/reader.h"

namespace gpuscale::test {

std::vector<std::string> quickFlagsFor(const std::string& scenario) {
  const Document document = readDocumentFile(scenario, nullptr);
  std::vector<std::string> own = Field(document)["autoscaler"]["flags"].strings();
  own.insert(own.begin(), "--scale-down-unneeded-time=5s");
  return quickFlagsAnd(own);
}

Finished playAgainstAutoscaler(const ControlPlane& plane, const std::string& scenario,
                               const std::vector<std::string>& flags,
                               const std::vector<std::string>& moreArguments) {
  Command command{
      withAutoscalerFlags({GPUSCALE_PROGRAM, "simulate", scenario, "-o", "json", "--kubeconfig",
                           plane.kubeconfig(), "--listen", "127.0.0.1:0"},
                          flags)};
  command.arguments.insert(command.arguments.end(), moreArguments.begin(), moreArguments.end());
  Process run(command);
  const std::string before = "waiting for cluster-autoscaler on ";
  std::string address;
  eventually([&] {
    const std::string log = run.errors();
    const std::size_t start = log.find(before);
    const std::size_t end = log.find('\n', start);
    if (end != std::string::npos)
      address = log.substr(start + before.size(), end - start - before.size());
    return !address.empty() || run.wait({});
  });
  std::optional<StockAutoscaler> autoscaler;
  if (!address.empty()) autoscaler.emplace(plane, address, flags);
  const int status = run.wait(8min).value_or(-1);
  return {status, run.output(), run.errors()};
}

std::string sizesIn(const Value& result) {
  const Document document{"the result", result};
  std::vector<std::string> sizes;
  for (const auto& [name, group] : Field(document)["groups"].entries())
    sizes.push_back(
        fmt::format("{} {}/{}", name, group["peak"].integer(), group["final"].integer()));
  return fmt::format("{}", fmt::join(sizes, ", "));
}

}  // namespace gpuscale::test
