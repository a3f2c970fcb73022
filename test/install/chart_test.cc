// deploy/chart as Helm renders it, with no cluster.

#include "test/install/chart.h"

#include "base/document/text_file.h"
#include "base/text.h"
#include "test/support/devices.h"

namespace gpuscale::test {
namespace {

TEST_F(Chart, PassesHelmsLint) {
  std::vector<std::string> variants(kVariants.begin(), kVariants.end());
  variants.insert(variants.end(), {"", "--set tls.source=cert-manager"});
  for (const std::string& options : variants) {
    const Finished lint = terminal.run("helm lint --strict deploy/chart " + options);
    EXPECT_EQ(lint.status, 0) << lint.output;
  }
}

TEST_F(Chart, NamesWhatIsWrongWithItsValues) {
  terminal.files().write("dumped.yaml", groupFile("- {name: a, maxSize: 1, template: node.yaml}"));
  for (const auto& [options, message] :
       {std::pair("--set replicaCount=2", "replicaCount"),
        {"--set tls.source=none", "cert-manager"},
        {"--set groups=examples/groups.yaml", "as --set-file gives it"},
        {"--set-file groups=dumped.yaml", "the group a needs the file node.yaml"},
        {"--set autoscale.enabled=true,expander.enabled=true", "is for cluster-autoscaler"}}) {
    const Finished run = render(options);
    EXPECT_NE(run.status, 0);
    EXPECT_THAT(run.errors, HasSubstr(message));
  }
}

TEST_F(Chart, SeesWhatAGroupsTemplateOrCardsNeed) {
  terminal.files().write("dumped.yaml", groupFile("- {name: a, maxSize: 1, template: node.yaml}"));
  const auto rulesFor = [&](const std::string& gpu) {
    terminal.files().write("node.yaml", nodeWithCards("n", gpu));
    return render(R"(--set-file 'groups=dumped.yaml,templates.node\.yaml=node.yaml')").output;
  };
  const auto patchesNodes = HasSubstr("resources: [nodes], verbs: [patch]");
  const auto writesSlices = HasSubstr("resources: [resourceslices]");
  EXPECT_THAT(rulesFor("model: T4, count: 1"), AllOf(Not(patchesNodes), Not(writesSlices)));
  EXPECT_THAT(rulesFor("model: T4, count: 1, expose: dra"), AllOf(patchesNodes, writesSlices));
  EXPECT_THAT(rulesFor("model: T4, count: 1, expose: volcano-vgpu"),
              AllOf(patchesNodes, Not(writesSlices)));
  terminal.files().write("listed.yaml",
                         groupFile("- {name: a, template: [{kind: ResourceSlice}]}"));
  EXPECT_THAT(render("--set-file groups=listed.yaml").output, writesSlices);
}

TEST_F(Chart, NamesTheImageAsTheManualAndTheExamplesDoByTheProgramsVersion) {
  const std::string image = "gpuscale:" + split(trim(gpuscale({"--version"}).output), ' ').at(1);
  EXPECT_THAT(render("").output, HasSubstr("image: \"" + image + '"'));
  EXPECT_THAT(commandsOf("install.md", "The image"), HasSubstr(image + ' '));
  EXPECT_THAT(readTextFile(sourceFile("examples/ci/indexed-job.yaml")), HasSubstr(image + ' '));
}

}  // namespace
}  // namespace gpuscale::test
