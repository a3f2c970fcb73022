#include <exception>

#include "base/error.h"
#include "base/log.h"
#include "cli/command.h"

namespace {

using gpuscale::cli::Command;
using gpuscale::cli::Exit;

void declareCommands(const Command& root) {
  addServe(root);
  addSimulate(root);
  addMerge(root);
  addEstimate(root);
  addUtilization(root);
  addCheck(root);
  addImport(root);
  addTemplate(root);
  addNodes(root);
  addFault(root);
  addCompletion(root);
}

Exit report(const std::exception& error, Exit status) {
  gpuscale::log::error(error.what());
  return status;
}

Exit run(int argc, char** argv) {
  try {
    return Command::run(argc, argv, "GPU autoscaling on Kubernetes, with no GPU.", GPUSCALE_VERSION,
                        declareCommands);
  } catch (const gpuscale::InputError& error) {
    return report(error, Exit::kBadInput);
  } catch (const std::exception& error) {
    return report(error, Exit::kFailure);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return static_cast<int>(run(argc, argv));
}
