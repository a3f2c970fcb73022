#include "base/document/writer.h"
#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using simulator::Topic;

TEST(Level, KeepsItsAreaAndItsPeaksInAThousandSamplesAtMost) {
  Random random(1);
  Time now;
  simulator::Level level(now);
  for (int i = 0; i < 20'000; ++i) {
    now += Duration(1 + random.below(i % 1000 == 0 ? 900'000'000 : 3'000'000));
    level.change(static_cast<std::int64_t>(random.below(100)) - level.value(), now);
  }
  level.change(500, now);
  level.change(-500, now);  // For no time.
  level.change(120 - level.value(), now += 1s);
  const simulator::Series series = level.seriesUntil(now += 1ms);
  ASSERT_THAT(series.size(), AllOf(testing::Gt(512), testing::Le(1024)));
  const Duration step = simulator::sampleStepFor(now - Time());
  double hours = 0;
  for (std::int64_t i = 0; i < std::ssize(series); ++i)
    hours += series[i].mean * toHours(std::min(step, now - Time(i * step)));
  EXPECT_NEAR(hours, level.hoursUntil(now), 1e-6);
  EXPECT_EQ(std::ranges::max(series, {}, &simulator::Sample::peak).peak, 120);
}

TEST(Timeline, ThinsOutOnlyTheTopicThatHasTooMany) {
  simulator::Timeline timeline;
  for (int i = 0; i < 100'000; ++i) {
    timeline.add(i * 1s, Topic::kScaleUp, std::to_string(i));
    if (i % 1000 == 1) timeline.add(i * 1s, Topic::kTrouble, "rare");
  }
  std::vector<simulator::Timeline::Entry> entries = timeline.entries();
  EXPECT_EQ(timeline.total(), 100'100);
  EXPECT_TRUE(std::ranges::is_sorted(entries, {}, &simulator::Timeline::Entry::at));
  EXPECT_EQ(std::erase_if(entries, [](const auto& entry) { return entry.text == "rare"; }), 100);
  ASSERT_THAT(entries, SizeIs(6250));
  for (std::size_t i = 0; i < entries.size(); ++i)
    ASSERT_EQ(entries[i].text, std::to_string(16 * i));
}

class Stories : public Play {
 protected:
  std::vector<std::string> storyOf(const std::string& name, const std::string& steps,
                                   const std::string& groups = kSlowT4) {
    const simulator::Scenario scenario = read(groups, steps);
    Value told = toValue(simulate(scenario, warnings, {{.keepsTimeline = true, .explain = name}}));
    std::vector<std::string> lines = {told.find("explanation")->find("pod")->text()};
    for (const Value& event : told.find("explanation")->find("events")->items())
      lines.push_back(at(event, "seconds") + ' ' + event.find("text")->text());
    told.erase("explanation");
    EXPECT_EQ(toJson(told), toJson(toValue(simulate(scenario, warnings))));
    return lines;
  }
};

TEST_F(Stories, TellOfThePodThatWaitedLongest) {
  const std::string steps =
      apply(workload("Job", "train", 1, kOneGpu), "runFor: 10m, every: 1m, times: 3");
  EXPECT_THAT(
      storyOf("job/train", steps),
      ElementsAre("default/train-00000", "0 submitted; it asks for nvidia.com/gpu 1",
                  HasSubstr("0 unschedulable"), "30 autoscaler: t4: adding 1 node for 1 pod",
                  "150 bound to t4-0, which came at 2m", "150 runs, after a wait of 2m30s",
                  "750 has ended"));
  EXPECT_THAT(storyOf("default/train-3-00002", steps), Contains("150 runs, after a wait of 30s"));
  EXPECT_THAT(errorOf([&] { storyOf("default/job/trian", steps); }),
              HasSubstr("did you mean \"default/job/train\"?"));
}

TEST_F(Stories, EndWithWhatBecameOfThePod) {
  EXPECT_THAT(storyOf("big", apply(pod("big", "nvidia.com/gpu: 9"))).back(),
              HasSubstr("still waits: t4: nvidia.com/gpu: needs 9, a node has 4"));
  const std::string group =
      "{name: g, initialSize: 2, maxSize: 2, resources: {cpu: 8, memory: 8Gi}";
  EXPECT_THAT(storyOf("web", apply(workload("Deployment", "web", 1, "cpu: 1")),
                      group + ", faults: [{kind: preempt, from: 1m}]}"),
              Contains(HasSubstr("60 submitted")));
  EXPECT_EQ(
      storyOf("p", apply(pod("p", "cpu: 1")), group + ", faults: [{kind: preempt, from: 1m}]}")
          .back(),
      "60 lost with its node");
}

}  // namespace
}  // namespace gpuscale::test
