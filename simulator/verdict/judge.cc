#include "simulator/verdict/judge.h"

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "base/text.h"
#include "simulator/verdict/schema.h"

namespace gpuscale::simulator {
namespace {

/// The result's JSON, without the long parts unless one of `expectations` reads beyond the totals.
Value partsReadBy(std::span<const Expectation> expectations, const Result& result) {
  Value totals = totalsOf(result);
  for (const auto& [name, type] : resultType().fields()) {
    if (totals.find(name) != nullptr) continue;
    for (const Expectation& expectation : expectations) {
      if (expectation.reads(name)) return toValue(result);
    }
  }
  return totals;
}

}  // namespace

Baselines::Baselines(const std::filesystem::path& path, Warnings& warnings) {
  const Document document = readDocumentFile(path, &warnings);
  const Field root(document);
  source_ = document.source;
  if (!root.isMap() || (!root["simulatedSeconds"] && !root["runs"]))
    throw InputError(source_ + ": expected a result, as `gpuscale simulate -o json` prints it");
  digest_ = digestOf(toCompactJson(document.root));
  const auto decode = [&](const Field& result) {
    Baseline baseline{source_, Headline::decode(result), toCel(result)};
    for (const auto& [name, group] : result["groups"].entries()) baseline.keys.groups.insert(name);
    for (const auto& [name, one] : result["workloads"].entries())
      baseline.keys.workloads.insert(name);
    return baseline;
  };
  if (!root["runs"]) lone_ = decode(root);
  for (const Field& run : root["runs"].items())
    byRun_.emplace(run["name"].string(), decode(run["result"]));
}

const Baseline& Baselines::of(const std::string& run) const {
  if (lone_) return *lone_;
  if (const auto found = byRun_.find(run); found != byRun_.end()) return found->second;
  throw InputError(run.empty() ? source_ + ": expected the result of one run, not of several"
                               : fmt::format("{}: it has no run named {}", source_, quote(run)));
}

void Judging::prepare(Scenario& scenario, const std::string& run) const {
  if (skipsBaseline) std::erase_if(scenario.expectations, std::mem_fn(&Expectation::readsBaseline));
  if (!baselines) return;
  const Baseline& baseline = baselines->of(run);
  // The scenario's names count too, since an expectation may ask whether the baseline has one.
  KnownKeys known = keysOf(scenario);
  known.groups.insert(baseline.keys.groups.begin(), baseline.keys.groups.end());
  known.workloads.insert(baseline.keys.workloads.begin(), baseline.keys.workloads.end());
  for (const Expectation& expectation : scenario.expectations) expectation.checkKeys(known, true);
  const Duration span = baseline.headline.simulated;
  if (const Duration own = scenario.duration.value_or(span); own != span) {
    throw InputError(fmt::format(
        "{}: duration: it is {}, and {} covers {}; only runs of the same span can be compared",
        scenario.name, formatDuration(own), baseline.source, formatDuration(span)));
  }
  scenario.isCutToBaseline = !std::exchange(scenario.duration, span).has_value();
}

void Judging::judge(const Scenario& scenario, Result& result, Warnings& warnings,
                    const std::string& run) const {
  if (scenario.isCutToBaseline && result.goesOn) {
    warnings.add(fmt::format(
        "{} would go on after the baseline's {}, and that part is not counted; give it a duration "
        "that covers both runs",
        scenario.name, formatDuration(result.simulated)));
  }
  if (baselines) result.baseline = baselines->of(run).headline;
  if (scenario.expectations.empty()) return;
  const Document document{"the result", partsReadBy(scenario.expectations, result)};
  const cel::Value own = toCel(Field(document));
  cel::Value::Fields variables;
  for (const auto& [name, value] : own.asMap()) variables[name.asString()] = value;
  if (baselines) variables["baseline"] = baselines->of(run).fields;
  for (const Expectation& expectation : scenario.expectations)
    result.expectations.push_back(expectation.judge(variables));
}

}  // namespace gpuscale::simulator
