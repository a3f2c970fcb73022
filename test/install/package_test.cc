// The commands of docs/install.md and docs/library.md, run outside the checkout.

#include <csignal>

#include "base/text.h"
#include "test/support/provider_client.h"
#include "test/support/terminal.h"

namespace gpuscale::test {
namespace {

/// Nothing is installed on this machine: files go under DESTDIR, and apt only says what it would
/// do.
class Installing : public testing::Test {
 protected:
  Installing() {
    terminal.link("scripts");
    terminal.link("build/release");
    terminal.link("examples");
    terminal.set("APT_CONFIG", terminal.files().write("apt.conf", "APT::Get::Simulate true;\n"));
  }

  [[nodiscard]] std::string pathOf(const std::string& name) {
    return terminal.files().path() / name;
  }

  Terminal terminal;
};

TEST_F(Installing, TheProgramsPackageRunsTheExampleAndNeedsNoDevPackage) {
  EXPECT_THAT(terminal.succeed(commandsOf("install.md", "The Debian packages")),
              testing::ContainsRegex("Inst gpuscale |gpuscale is already"));
  terminal.succeed("apt-get install ./build/packages/*.deb");
  EXPECT_THAT(terminal.succeed("dpkg-deb --field build/packages/gpuscale_*.deb Depends"),
              AllOf(HasSubstr("libgrpc++"), HasSubstr("libcurl4"), Not(HasSubstr("-dev"))));
  EXPECT_THAT(terminal.succeed("dpkg-deb --field build/packages/gpuscale-dev_*.deb Depends"),
              AllOf(HasSubstr("libgrpc++-dev"), Not(HasSubstr("gtest"))));
  EXPECT_THAT(terminal.succeed("dpkg-deb --contents build/packages/gpuscale-dev_*.deb"),
              HasSubstr("/cmake/gpuscale/gpuscaleConfig.cmake"));

  terminal.succeed("dpkg-deb --extract build/packages/gpuscale_*.deb .");
  EXPECT_THAT(
      terminal.succeed("usr/bin/gpuscale simulate usr/share/gpuscale/examples/scenario.yaml"),
      HasSubstr(" 0 never ran"));
  EXPECT_EQ(terminal.succeed("ls usr"), "bin\nshare\n");
  EXPECT_EQ(terminal.succeed("ls usr/share/gpuscale/schemas"),
            terminal.succeed("ls " + sourceFile("schemas")));
  EXPECT_THAT(
      terminal.succeed("cat usr/share/doc/gpuscale/copyright"),
      AllOf(HasSubstr("Apache License"), HasSubstr("Chart.js Contributors"), HasSubstr("CLI11")));
  terminal.succeed(R"(cd usr/share
    gpuscale completion bash | cmp - bash-completion/completions/gpuscale
    gpuscale completion fish | cmp - fish/vendor_completions.d/gpuscale.fish
    gpuscale completion zsh | cmp - zsh/vendor-completions/_gpuscale)");
}

TEST_F(Installing, AProgramThatFindsTheLibraryEstimatesAndServes) {
  terminal.set("DESTDIR", pathOf("root"));
  terminal.succeed(commandsOf("install.md", "Without a package"));
  EXPECT_EQ(terminal.run("grep -rF " + sourceFile("") + " root --include='*.cmake'").status, 1);
  terminal.set("CMAKE_PREFIX_PATH", pathOf("root/usr/local"));
  terminal.succeed(commandsOf("library.md", "Installed"));

  Process program({{pathOf("build/library/small_cloud"), "127.0.0.1:0"}});
  const auto isServing = [&] { return program.errors().find(", for ") != std::string::npos; };
  ASSERT_TRUE(eventually(isServing)) << program.errors();
  EXPECT_THAT(program.output(), testing::ContainsRegex("t4 +3 +12"));
  const std::string log = program.errors();
  ProviderClient client(split(log.substr(log.find("127.0.0.1:")), ',').front());
  EXPECT_EQ(client.increase("t4", 2), "");
  EXPECT_EQ(client.targetOf("t4"), "targetSize: 2");
  program.signal(SIGTERM);
  EXPECT_EQ(program.wait(1min), 0);
}

/// All of gpuscale would take minutes, so this compiles the program's own source and plans the
/// rest.
TEST_F(Installing, AProgramThatFetchesTheLibraryBuildsOnlyWhatItLinks) {
  terminal.succeed("git init --quiet --initial-branch=main; git --work-tree=" + sourceFile("") +
                   " add --all; git -c user.name=test -c user.email=test commit --quiet -m source");
  const std::vector<std::string> lines = split(commandsOf("library.md", "Fetched"), '\n');
  terminal.succeed(lines.at(0));
  terminal.succeed(lines.at(1) + " --target CMakeFiles/small_cloud.dir/main.cc.o");
  EXPECT_THAT(terminal.succeed(lines.at(1) + " -- -t commands all"),
              AllOf(HasSubstr("libgpuscale_daemon.a"), Not(HasSubstr("gpuscale_simulator")),
                    Not(HasSubstr("_test.dir")), Not(HasSubstr("-Werror"))));
}

}  // namespace
}  // namespace gpuscale::test
