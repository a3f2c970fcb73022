#include "advisor/import/import.h"

#include "cli/shared_options.h"

namespace gpuscale::cli {

void addImport(const Command& root) {
  const Command command =
      root.subcommand("import", "Print node groups made from a dump or from another tool's config",
                      "kubectl get nodes,resourceslices -o json | gpuscale import - > groups.yaml");
  const auto files = std::make_shared<std::vector<std::string>>();
  command.option(
      {"FILE", "FILE",
       "Nodes and ResourceSlices, the kwok provider's config and templates, "
       "fake-gpu-operator's topology or values, or a trace's node list; - is standard input",
       true},
      *files);
  command.onRun([files] {
    Warnings warnings = warningsToStandardError();
    const std::vector<std::filesystem::path> paths(files->begin(), files->end());
    print(advisor::importGroups(paths, warnings));
    return Exit::kYes;
  });
}

}  // namespace gpuscale::cli
