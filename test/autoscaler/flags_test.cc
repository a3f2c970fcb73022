#include "autoscaler/settings.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

using Flags = std::vector<std::string>;

TEST(Flags, AreTakenInEveryFormThatTheAutoscalerTakes) {
  autoscaler::Settings settings;
  Warnings warnings;
  applyFlags(Flags{"--scan-interval=1s", "--scale-down-unneeded-time 2m", "-max-nodes-total", "7",
                   "--expendable-pods-priority-cutoff", "-5", "--ignore-daemonsets-utilization",
                   "--skip-nodes-with-local-storage=false", "--expander=least-waste", "--v=4"},
             settings, warnings);
  EXPECT_EQ(settings.planner.scanInterval, 1s);
  EXPECT_EQ(settings.groupDefaults.unneededTime, 2min);
  EXPECT_EQ(settings.scaleUp.maxNodesTotal, 7);
  EXPECT_EQ(settings.expendablePriorityCutoff, -5);
  EXPECT_TRUE(settings.groupDefaults.ignoreDaemonSets);
  EXPECT_FALSE(settings.planner.rules.drain.skipNodesWithLocalStorage);
  EXPECT_THAT(warnings.all(), IsEmpty());
}

TEST(Flags, OneThatIsNotModelledIsNamedAndABadValueIsAnError) {
  autoscaler::Settings settings;
  Warnings warnings;
  applyFlags(Flags{"--estimator=other", "--scan-intervall=1s"}, settings, warnings);
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("--estimator=other is not modelled"),
                                          HasSubstr("did you mean \"scan-interval\"?")));
  for (const char* bad :
       {"--scan-interval=0s", "--scan-interval", "--scale-down-utilization-threshold=50", "oops"}) {
    EXPECT_THAT(errorOf([&] { applyFlags(Flags{bad}, settings, warnings); }), HasSubstr("expected"))
        << bad;
  }
}

TEST(Flags, DefaultsFollowTheRelease) {
  EXPECT_FALSE(autoscaler::defaultsOf("v1.34.2").frequentLoops);
  EXPECT_TRUE(autoscaler::defaultsOf("1.35").frequentLoops);
  EXPECT_THAT(errorOf([] { autoscaler::defaultsOf("1.33"); }), HasSubstr("1.34, 1.35 or 1.36"));
}

TEST(Flags, GroupSettingsThatAreNotModelledAreNamed) {
  Warnings warnings;
  warnOfUnmodelled(
      groupsOf("- {name: g, maxSize: 1, resources: {cpu: 1, memory: 1Gi}, boot: {delay: 16m}}"),
      autoscaler::Settings(), warnings);
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("max-node-provision-time (15m)")));
}

}  // namespace
}  // namespace gpuscale::test
