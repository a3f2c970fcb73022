#include <algorithm>
#include <numeric>

#include "base/document/reader.h"
#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

using testing::DoubleNear;

/// In hours.
std::vector<double> momentsOf(const std::string& step, std::uint64_t seed = 1) {
  const Document document = readDocument(step, {"step"});
  const auto timing = simulator::Timing::decode(Field(document), std::nullopt);
  simulator::Timetable timetable(timing, Random(seed));
  std::vector<double> moments;
  while (const auto moment = timetable.next()) moments.push_back(toHours(*moment));
  return moments;
}

/// In hours, sorted.
std::vector<double> runTimesOf(const std::string& law) {
  const Document document = readDocument(law, {"runFor"});
  const auto runTime = simulator::RunTime::decode(Field(document));
  Random random(1);
  std::vector<double> hours(20'000);
  for (double& one : hours) one = toHours(runTime.draw(random));
  std::ranges::sort(hours);
  return hours;
}

TEST(Arrivals, ArePoissonAtTheirRateWithinTheirSpan) {
  const std::vector<double> moments = momentsOf("{at: 5h, arrivals: {perHour: 100, for: 200h}}");
  EXPECT_NEAR(moments.size(), 20'000, 500);
  EXPECT_TRUE(std::ranges::is_sorted(moments));
  EXPECT_GE(moments.front(), 5);
  EXPECT_LE(moments.back(), 205);
  // 1/e of exponential gaps are longer than their mean.
  double longer = 0;
  for (std::size_t i = 1; i < moments.size(); ++i)
    longer += moments[i] - moments[i - 1] > 0.01 ? 1 : 0;
  EXPECT_NEAR(longer / static_cast<double>(moments.size()), 0.368, 0.015);
  EXPECT_NE(momentsOf("{at: 5h, arrivals: {perHour: 100, for: 200h}}", 2), moments);
}

TEST(Arrivals, FollowTheDayAndKeepTheirMean) {
  std::vector<double> byHour(24);
  for (const double moment : momentsOf(
           "{at: 3h, arrivals: {perHour: 50, for: 50d, daily: {swing: 0.8, peakAt: 14h30m}}}"))
    byHour.at(static_cast<std::size_t>(moment) % 24) += 1.0 / 50;
  EXPECT_NEAR(byHour[14], 90, 5);
  EXPECT_NEAR(byHour[2], 10, 2);
  EXPECT_NEAR(std::reduce(byHour.begin(), byHour.end()) / 24, 50, 1);
}

TEST(Arrivals, ComeInBurstsUpToTheirCount) {
  std::vector<double> moments = momentsOf("{times: 25, arrivals: {perHour: 1, burst: 10}}");
  EXPECT_THAT(moments, SizeIs(25));
  EXPECT_EQ(std::ranges::count(moments, moments.front()), 10);
  EXPECT_EQ(std::ranges::count(moments, moments.back()), 5);
}

TEST(RunTimes, FollowTheirLaws) {
  EXPECT_THAT(runTimesOf("90m"), testing::Each(1.5));
  const std::vector<double> uniform = runTimesOf("{min: 1h, max: 3h}");
  EXPECT_THAT((std::vector{uniform.front(), uniform[5000], uniform.back()}),
              ElementsAre(DoubleNear(1, 0.01), DoubleNear(1.5, 0.03), DoubleNear(3, 0.01)));
  EXPECT_NEAR(runTimesOf("{mean: 2h}")[10'000], 1.386, 0.05);  // 2 ln 2.
  const std::vector<double> skewed = runTimesOf("{median: 1h, p95: 8h}");
  EXPECT_NEAR(skewed[10'000], 1, 0.04);
  EXPECT_NEAR(skewed[19'000], 8, 0.5);
}

using Generators = Play;

TEST_F(Generators, AStepKeepsItsArrivalsWhateverElseChanges) {
  const std::string jobs = apply(workload("Job", "train", 1, kOneGpu),
                                 "arrivals: {perHour: 20, for: 5h}, runFor: {mean: 20m}");
  const Value alone = play(kSlowT4, jobs);
  const Value beside = play(
      kSlowT4, apply(pod("other", "cpu: 1"), "arrivals: {perHour: 5, for: 1h}, runFor: 1m") + jobs,
      "autoscaler: {policy: best}");
  const auto totalOf = [](const Value& result) {
    return at(*result.find("workloads")->find("default/job/train"), "pods/total");
  };
  const auto submitted = [&](const Value& result) {
    return std::stoi(totalOf(result)) - std::stoi(at(result, "pods/evicted"));
  };
  EXPECT_NEAR(submitted(alone), 100, 30);
  EXPECT_EQ(submitted(beside), submitted(alone));
  EXPECT_NE(at(play(kSlowT4, jobs, "seed: 2"), "gpuHours"), at(alone, "gpuHours"));
}

}  // namespace
}  // namespace gpuscale::test
