#include "cli/shared_options.h"
#include "kube/codec/codec.h"
#include "provider/groups/reader.h"

namespace gpuscale::cli {
namespace {

struct TemplateArguments {
  std::string groups;
  std::string name;
  KubeVersionOption kube;
  OutputOption output;
};

Exit run(const TemplateArguments& arguments) {
  Warnings warnings = warningsToStandardError();
  const provider::NodeGroups groups = provider::readNodeGroups(arguments.groups, warnings);
  const kwok::NodeStyle style{.kwokTaint = groups.kwokTaint,
                              .kubeVersion = arguments.kube.version().value_or(kube::Version())};
  const provider::NodeGroup& group = groups.named(arguments.name);
  std::vector<kube::ObjectPtr> objects = {group.makeTemplate(style)};
  std::ranges::move(
      group.makeDevices(style.kubeVersion, style.uuids).slicesFor(objects.front()->meta.name),
      std::back_inserter(objects));
  arguments.output.printObjects(kube::encodeList(objects));
  return Exit::kYes;
}

}  // namespace

void addTemplate(const Command& root) {
  const Command command = root.subcommand(
      "template", "Print the Node and ResourceSlices that a group's nodes look like",
      "gpuscale template -g examples/groups.yaml a100");
  const auto arguments = std::make_shared<TemplateArguments>();
  command.option({"-g,--groups", "FILE", "The node groups", true}, arguments->groups);
  command.option({"NAME", "GROUP", "The group", true}, arguments->name);
  arguments->kube.addTo(
      command, "The Kubernetes release that it is for. Default " + kube::Version().toString());
  arguments->output.addTo(command, "yaml");
  command.onRun([arguments] { return run(*arguments); });
}

}  // namespace gpuscale::cli
