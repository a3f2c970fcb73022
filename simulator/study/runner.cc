#include "simulator/study/runner.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include <sched.h>

#include "base/error.h"
#include "base/text.h"
#include "simulator/simulate.h"

namespace gpuscale::simulator {
namespace {

/// One run, and what came of it.
struct Job {
  std::int64_t index = 0;
  std::optional<Duration> span;
  Run run;
  Warnings warnings = Warnings();
  std::exception_ptr failure;
};

std::int64_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void play(const StudyPlan& plan, const Judging& judging, Job& job) {
  const StudyPlan::Entry& entry = plan.entries[job.index];
  Scenario scenario = decodeScenario(*entry.scenario, entry.overrides, job.warnings);
  judging.prepare(scenario, entry.label.name());
  if (!scenario.duration) scenario.duration = job.span;
  Result result = simulate(scenario, job.warnings);
  judging.judge(scenario, result, job.warnings, entry.label.name());
  const Document document{"the result", toValue(result)};
  job.run = Run::of(job.index, entry.label, Field(document));
}

/// Stops at a failure, and throws that of the first job which had one.
void playAll(const StudyPlan& plan, const Judging& judging, const StudyOptions& options,
             std::span<Job* const> jobs) {
  std::atomic<std::size_t> next = 0;
  std::mutex telling;
  std::int64_t done = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < jobs.size(); i = next++) {
      try {
        play(plan, judging, *jobs[i]);
        const std::scoped_lock lock(telling);
        if (options.progress) options.progress(++done, std::ssize(jobs));
      } catch (...) {
        jobs[i]->failure = std::current_exception();
        next = jobs.size();
      }
    }
  };
  const std::int64_t threads = options.threads > 0 ? options.threads : usableCores();
  std::vector<std::jthread> workers(std::min<std::size_t>(threads, jobs.size()));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  workers.clear();
  for (const Job* job : jobs) {
    if (job->failure) std::rethrow_exception(job->failure);
  }
}

/// The jobs that ended before the longest, set to last as long.
std::vector<Job*> stretch(std::vector<Job>& jobs) {
  Duration longest{};
  for (const Job& job : jobs) longest = std::max(longest, job.run.headline.simulated);
  std::vector<Job*> shorter;
  for (Job& job : jobs) {
    job.span = longest;
    if (job.run.headline.simulated < longest) shorter.push_back(&job);
  }
  return shorter;
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<std::int64_t> index = parseInteger(text.substr(0, slash));
  const std::optional<std::int64_t> count = parseInteger(text.substr(slash + 1));
  if (slash == std::string_view::npos || !index || !count || *count < 1 || *index < 0 ||
      *index > *count)
    throw InputError("--shard: expected I/N with I from 0 to N, such as 2/4, got " + quote(text));
  return {*index % *count, *count};
}

Study runStudy(const StudyPlan& plan, const Judging& judging, const StudyOptions& options,
               Warnings& warnings) {
  std::vector<Job> jobs;
  for (std::int64_t index = 0; index < std::ssize(plan.entries); ++index) {
    if (index % options.shard.count == options.shard.index) jobs.push_back({index});
  }
  std::vector<Job*> all;
  std::ranges::transform(jobs, std::back_inserter(all), [](Job& job) { return &job; });
  playAll(plan, judging, options, all);
  if (plan.identity.kind == "comparison" && options.shard.count == 1)
    playAll(plan, judging, options, stretch(jobs));

  Study study{plan.identity};
  if (judging.baselines)
    study.identity.id = digestOf(plan.identity.id + judging.baselines->digest());
  for (Job& job : jobs) {
    for (const std::string& warning : job.warnings.all()) warnings.add(warning);
    study.runs.push_back(std::move(job.run));
  }
  warnOfUnequalSpans(study, warnings);
  return study;
}

}  // namespace gpuscale::simulator
