#include <fmt/format.h>

#include "test/simulator/play.h"

namespace gpuscale::test {
namespace {

class MappedTrace : public Play {
 protected:
  /// "name workload arrival+runTime requests" for each task.
  std::vector<std::string> tasksOf(const std::string& csv, const std::string& columns,
                                   const std::string& groups = kSlowT4) {
    const simulator::Scenario scenario =
        read(groups, "- {trace: " + file(csv) + ", columns: {" + columns + "}}\n");
    const auto& trace = std::get<simulator::Trace>(scenario.steps.at(0).action);
    std::vector<std::string> lines;
    for (const simulator::Task& task : trace.tasks) {
      std::string& line = lines.emplace_back(fmt::format(
          "{} {}+{}", task.name, formatDuration(task.arrival), formatDuration(task.runTime)));
      for (const auto& [name, amount] : task.spec->totalRequests())
        line += amount.isZero() ? "" : ' ' + amount.toString();
    }
    return lines;
  }
};

TEST_F(MappedTrace, ReadsNumbersInTheirUnitsAndQuantitiesAsTheyAre) {
  EXPECT_THAT(
      tasksOf("Job "
              "ID,Submit,Minutes,Cores,Mem,GPUs,Note\nb,1700000090,1.5,0.07,16,0.5,x\na,1700000000,"
              "2h,500m,1Gi,,y\n",
              "name: Job ID, arrival: submit, runFor: {column: minutes, unit: 1m}, cpu: cores, "
              "memory: {column: mem, unit: 1Gi}, gpus: GPUs"),
      ElementsAre("a 0s+2h 500m 1Gi", "b 1m30s+1m30s 70m 16Gi 1"));
}

TEST_F(MappedTrace, ReadsTimestampsAndCountsARunFromItsStart) {
  EXPECT_THAT(
      tasksOf(
          "in;from;to;gpus\n2026-03-01T10:00:00+01:00;2026-03-01 09:30:00;2026-03-01 10:00:00;0,5\n"
          "2026-03-01 09:10:00;;2026-03-01T09:15:00Z;2\n",
          "arrival: in, start: from, end: to, gpus: gpus"),
      ElementsAre("task-1 0s+30m 1", "task-2 10m+5m 2"));
}

TEST_F(MappedTrace, SharesCardsWhereGroupsDo) {
  EXPECT_THAT(tasksOf("t,d,g\n0,1,0.25\n", "arrival: t, runFor: d, gpus: g",
                      "{name: g, maxSize: 1, resources: {cpu: 8, memory: 8Gi}, gpu: {model: T4, "
                      "count: 1, expose: volcano-vgpu}}"),
              ElementsAre("task-1 0s+1s 25 25 1"));
}

TEST_F(MappedTrace, ListsEachWorkloadOnItsOwn) {
  const Value result =
      play(kSlowT4,
           "- {format: csv, trace: " + file("t,d,team\n0,60,vision\n5,60,speech\n9,60,vision\n") +
               ", columns: {arrival: t, runFor: d, workload: team}}\n",
           "expect: ['workloads[\"default/trace/vision\"].pods.total == 2']");
  EXPECT_THAT(result.find("workloads")->keys(),
              ElementsAre("default/trace/speech", "default/trace/vision"));
}

TEST_F(MappedTrace, WhatIsWrongOrAmbiguousIsRefusedWithItsPlace) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"t,d\n0,1\n", "arrival: t", "expected exactly one of runFor and end"},
      {"t,d\n0,1\n", "arrival: t, runFor: d, gpuss: g", "did you mean \"gpus\"?"},
      {"t,d\n0,1\n", "arrival: t, runFor: length", "found none with length"},
      {"t,d\n0,-1\n", "arrival: t, runFor: d", ":2: d: expected a number that is not negative"},
      {"t,d\n03/01/2026,1\n", "arrival: t, runFor: d",
       ":2: t: expected a number that is not negative, or a time"},
      {"t,d\n0,1\n2026-03-01 09:00:00,1\n", "arrival: t, runFor: d",
       ":3: t: expected the same kind of time"},
      {"t,e\n9,5\n", "arrival: t, end: e", ":2: e: expected a time that is not before t"},
      {"t;d\n0;1,000\n", "arrival: t, runFor: d", ":2: d: expected a number whose mark can't be"},
      {"t;d\n0;1.500\n", "arrival: t, runFor: d", ":2: d: expected a number whose mark can't be"},
      {"t,d,n\n0,1,a\n", "arrival: t, runFor: d, name: {column: n, unit: 1s}", "has no unit"},
      {"t,d,m\n0,1,64\n", "arrival: t, runFor: d, memory: m", "otherwise give the column a unit"},
      {"t,d,c\n0,1,many\n", "arrival: t, runFor: d, cpu: c",
       ":2: c: expected a number or a quantity"}};
  for (const auto& entry : cases)
    EXPECT_THAT(errorOf([&] { tasksOf(entry[0], entry[1]); }), HasSubstr(entry[2]));
}

}  // namespace
}  // namespace gpuscale::test
