#include "simulator/result/result.h"

#include <cmath>

#include "autoscaler/offline/estimate.h"

namespace gpuscale::simulator {
namespace {

Value toValue(const PodCounts& pods) {
  return Value::map({{"total", pods.total},
                     {"scheduled", pods.scheduled},
                     {"unscheduled", pods.unscheduled()},
                     {"evicted", pods.evicted}});
}

Value toValue(const Waits& waits) {
  return Value::map({{"p50", toSeconds(waits.p50)},
                     {"p95", toSeconds(waits.p95)},
                     {"p99", toSeconds(waits.p99)},
                     {"max", toSeconds(waits.max)}});
}

Value toValue(const Story& story) {
  const auto event = [](const std::pair<Duration, std::string>& one) {
    return Value::map({{"seconds", toSeconds(one.first)}, {"text", one.second}});
  };
  return Value::map({{"pod", story.pod},
                     {"workload", story.workload},
                     {"events", Value::listOf(story.events, event)}});
}

}  // namespace

Value totalsOf(const Result& result) {
  Value out = Value::map({{"policy", nameOf(result.policy)},
                          {"simulatedSeconds", toSeconds(result.simulated)},
                          {"cost", result.cost},
                          {"pods", toValue(result.overall.pods)},
                          {"waitSeconds", toValue(result.overall.waits)},
                          {"gpuHours", Value::map({{"provisioned", result.gpuHoursProvisioned},
                                                   {"allocated", result.gpuHoursAllocated}})}});
  Value& groups = out.entry("groups");
  for (const GroupResult& group : result.groups) {
    groups.add(group.name, Value::map({{"peak", group.peak},
                                       {"final", group.final},
                                       {"nodeHours", group.nodeHours},
                                       {"cost", group.cost}}));
  }
  return out;
}

Value toValue(const Result& result) {
  Value out = totalsOf(result);
  Value& workloads = out.entry("workloads");
  for (const auto& [name, workload] : result.workloads) {
    workloads.add(name, Value::map({{"pods", toValue(workload.pods)},
                                    {"waitSeconds", toValue(workload.waits)}}));
  }
  out.add("pending", Value::listOf(result.pending, [](const PendingResult& line) {
            return Value::map({{"workload", line.workload},
                               {"count", line.count},
                               {"reasons", autoscaler::toValue(line.reasons)}});
          }));
  Value& kept = out.entry("keptNodes");
  for (const auto& [name, blockers] : result.kept) {
    kept.add(name, Value::listOf(blockers, std::mem_fn(&utilization::Blocker::toValue)));
  }
  out.add("expectations", Value::listOf(result.expectations, std::mem_fn(&Outcome::toValue)));
  if (result.isLive) out.add("live", true);
  if (result.story) out.add("explanation", toValue(*result.story));
  return out;
}

Headline Headline::decode(const Field& result) {
  const auto number = [](const Field& field) { return field.number(0, 1e30); };
  const double seconds = result["simulatedSeconds"].number(0, 2 * toSeconds(kLongestDuration));
  Headline headline{.simulated = Duration(std::llround(seconds * 1e6)),
                    .waitP50 = number(result["waitSeconds"]["p50"]),
                    .waitP95 = number(result["waitSeconds"]["p95"]),
                    .waitMax = number(result["waitSeconds"]["max"]),
                    .pods = number(result["pods"]["total"]),
                    .unscheduled = number(result["pods"]["unscheduled"]),
                    .evicted = number(result["pods"]["evicted"]),
                    .gpuHoursProvisioned = number(result["gpuHours"]["provisioned"]),
                    .gpuHoursAllocated = number(result["gpuHours"]["allocated"])};
  if (result["cost"]) headline.cost = number(result["cost"]);
  for (const auto& [name, group] : result["groups"].entries())
    headline.finalNodes += group["final"].integer();
  return headline;
}

Headline headlineOf(const Result& result) {
  const Document document{"the result", totalsOf(result)};
  return Headline::decode(Field(document));
}

}  // namespace gpuscale::simulator
