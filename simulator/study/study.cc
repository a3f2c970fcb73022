#include "simulator/study/study.h"

#include <algorithm>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale::simulator {
namespace {

Variant summarize(std::span<const Run* const> runs) {
  Variant variant{runs.front()->label, std::ssize(runs)};
  variant.label.seed.reset();
  const auto meanOf = [&](const auto& figure, Variant::Range* range = nullptr) {
    std::vector<double> values;
    for (const Run* run : runs) values.push_back(std::invoke(figure, run->headline));
    if (range != nullptr) *range = {std::ranges::min(values), std::ranges::max(values)};
    double sum = 0;
    for (const double value : values) sum += value;
    return sum / static_cast<double>(values.size());
  };
  Headline& mean = variant.mean;
  for (const auto figure :
       {&Headline::waitP50, &Headline::waitMax, &Headline::pods, &Headline::unscheduled,
        &Headline::evicted, &Headline::gpuHoursProvisioned, &Headline::gpuHoursAllocated})
    mean.*figure = meanOf(figure);
  mean.waitP95 = meanOf(&Headline::waitP95, &variant.waitP95);
  if (std::ranges::all_of(runs, [](const Run* run) { return run->headline.cost.has_value(); }))
    mean.cost = meanOf([](const Headline& one) { return one.cost.value_or(0); }, &variant.cost);
  for (const Run* run : runs) {
    mean.simulated = std::max(mean.simulated, run->headline.simulated);
    variant.verdict = std::max(variant.verdict, worstOf(run->outcomes));
  }
  return variant;
}

bool beats(const Headline& a, const Headline& b) {
  return a.cost && a.cost <= b.cost && a.waitP95 <= b.waitP95 && a.unscheduled <= b.unscheduled &&
         (a.cost < b.cost || a.waitP95 < b.waitP95 || a.unscheduled < b.unscheduled);
}

Value settingsOf(const Label& label) {
  Value settings = Value::map();
  for (const auto& [name, value] : label.settings) settings.add(name, value);
  return settings;
}

Value variantToValue(const Variant& variant) {
  const auto spread = [](double mean, Variant::Range range) {
    return Value::map({{"mean", mean}, {"min", range.min}, {"max", range.max}});
  };
  return Value::map(
      {{"name", variant.label.variant},
       {"settings", settingsOf(variant.label)},
       {"runs", variant.runs},
       {"cost", variant.mean.cost ? spread(*variant.mean.cost, variant.cost) : Value()},
       {"waitP95Seconds", spread(variant.mean.waitP95, variant.waitP95)},
       {"unscheduled", variant.mean.unscheduled},
       {"onFrontier", variant.isOnFrontier},
       {"passed", variant.verdict == Verdict::kPassed}});
}

Value runToValue(const Run& run) {
  return Value::map({{"index", run.index},
                     {"name", run.label.name()},
                     {"variant", run.label.variant},
                     {"settings", settingsOf(run.label)},
                     {"seed", run.label.seed},
                     {"result", run.result}});
}

Study decodeStudy(const Field& root) {
  if (!root.isMap() || !root["runs"])
    throw InputError(root.source() +
                     ": expected a shard, as `simulate --shard I/N -o json` prints it");
  Study study{{root["kind"].oneOf({"sweep", "comparison"}), root["title"].string(),
               root["id"].string(), root["totalRuns"].integer(1)}};
  study.runs = root["runs"].each([&](const Field& run) {
    Label label{run["variant"].string()};
    for (const auto& [name, value] : run["settings"].entries())
      label.settings.emplace_back(name, value.string());
    if (run["seed"]) label.seed = run["seed"].integer(0, std::numeric_limits<std::int64_t>::max());
    return Run::of(run["index"].integer(0, study.identity.totalRuns - 1), std::move(label),
                   run["result"]);
  });
  return study;
}

}  // namespace

std::string Label::name() const {
  if (!seed) return variant;
  return settings.empty() ? fmt::format("seed={}", *seed)
                          : fmt::format("{} seed={}", variant, *seed);
}

Run Run::of(std::int64_t index, Label label, const Field& result) {
  return {index, std::move(label), result.tree(), Headline::decode(result),
          result["expectations"].each(Outcome::decode)};
}

std::vector<Variant> Study::variants() const {
  std::vector<std::vector<const Run*>> sets;
  std::map<std::string_view, std::size_t> places;
  for (const Run& run : runs) {
    const auto [place, isNew] = places.try_emplace(run.label.variant, sets.size());
    if (isNew) sets.emplace_back();
    sets[place->second].push_back(&run);
  }
  std::vector<Variant> all;
  std::ranges::transform(sets, std::back_inserter(all), summarize);
  for (Variant& variant : all) {
    variant.isOnFrontier =
        variant.mean.cost && std::ranges::none_of(all, [&](const Variant& other) {
          return beats(other.mean, variant.mean);
        });
  }
  return all;
}

std::vector<Outcome> Study::outcomes() const {
  std::vector<Outcome> all;
  for (const Run& run : runs) all.insert(all.end(), run.outcomes.begin(), run.outcomes.end());
  return all;
}

Value toValue(const Study& study) {
  return Value::map({{"kind", study.identity.kind},
                     {"title", study.identity.title},
                     {"id", study.identity.id},
                     {"totalRuns", study.identity.totalRuns},
                     {"variants", Value::listOf(study.variants(), variantToValue)},
                     {"runs", Value::listOf(study.runs, runToValue)}});
}

Study mergeShards(std::span<const std::filesystem::path> paths, Warnings& warnings) {
  Study whole;
  std::string first;
  std::map<std::int64_t, std::string> sources;
  for (const std::filesystem::path& path : paths) {
    const Document document = readDocumentFile(path, &warnings);
    Study shard = decodeStudy(Field(document));
    if (first.empty()) std::tie(first, whole.identity) = std::pair(document.source, shard.identity);
    if (shard.identity.id != whole.identity.id) {
      throw InputError(
          fmt::format("{}: it is of another scenario, or of other options or files, than {}",
                      document.source, first));
    }
    for (Run& run : shard.runs) {
      if (const auto [known, isNew] = sources.try_emplace(run.index, document.source); !isNew) {
        throw InputError(fmt::format("{}: the run {} is in {} too", document.source,
                                     quote(run.label.name()), known->second));
      }
      whole.runs.push_back(std::move(run));
    }
  }
  if (std::ssize(whole.runs) < whole.identity.totalRuns) {
    throw InputError(fmt::format("these files hold {} of {}; a shard is missing", whole.runs.size(),
                                 counted(whole.identity.totalRuns, "run")));
  }
  std::ranges::sort(whole.runs, {}, &Run::index);
  warnOfUnequalSpans(whole, warnings);
  return whole;
}

void warnOfUnequalSpans(const Study& study, Warnings& warnings) {
  Duration longest{};
  for (const Run& run : study.runs) longest = std::max(longest, run.headline.simulated);
  for (const Run& run : study.runs) {
    if (run.headline.simulated == longest || run.headline.finalNodes == 0) continue;
    return warnings.add(fmt::format(
        "{} ends after {} with nodes left, and another run lasts {}; give the scenario a duration, "
        "so that their costs can be compared",
        run.label.name(), formatDuration(run.headline.simulated), formatDuration(longest)));
  }
}

}  // namespace gpuscale::simulator
