#include "simulator/study/plan.h"

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/document/writer.h"
#include "base/text.h"
#include "kube/manifests.h"
#include "simulator/scenario/files.h"

namespace gpuscale::simulator {
namespace {

constexpr std::size_t kMaxRuns = 10'000;

using Entry = StudyPlan::Entry;

/// Builds the matrix, an axis at a time. The last one varies fastest.
class Matrix {
 public:
  explicit Matrix(Entry base) : entries_{std::move(base)} {}

  /// `set(value, entry)` gives one run its value.
  template <typename Set>
  void addAxis(const std::string& name, const Field& axis, const Set& set) {
    if (!axis) return;
    if (!axis.isList() || !axis.hasContent()) axis.failExpecting("a list of values");
    std::set<std::string> seen;
    for (const Field& value : axis.items()) {
      if (!seen.insert(value.string()).second)
        value.fail(quote(value.string()) + " is there twice");
    }
    if (entries_.size() * seen.size() > kMaxRuns)
      axis.fail(fmt::format("a sweep has at most {} runs", kMaxRuns));
    for (const Entry& before : std::exchange(entries_, {})) {
      for (const Field& value : axis.items()) {
        Entry& entry = entries_.emplace_back(before);
        set(value, entry);
        if (!name.empty()) entry.label.settings.emplace_back(name, value.string());
      }
    }
  }

  std::vector<Entry> take() { return std::move(entries_); }

 private:
  std::vector<Entry> entries_;
};

void addFlagAxes(const Field& flags, const Overrides& given, Matrix& matrix) {
  const std::vector<autoscaler::Flag> settled = autoscaler::parseFlags(given.autoscalerFlags);
  for (const auto& [key, axis] : flags.entries()) {
    const std::string name = key.substr(std::min(key.find_first_not_of('-'), key.size()));
    if (std::ranges::count(settled, name, &autoscaler::Flag::name) > 0) continue;
    const std::string start = "--" + name + '=';
    matrix.addAxis(name, axis, [&](const Field& value, Entry& entry) {
      const std::string& flag =
          entry.overrides.autoscalerFlags.emplace_back(start + value.string());
      autoscaler::Settings trial;
      Warnings repeatedLater;
      readAt(value, [&] { applyFlags({&flag, 1}, trial, repeatedLater); });
    });
  }
}

/// Of a file's text, or of a folder's manifests. A pipe is left unread.
std::string digestAt(const std::filesystem::path& path) {
  std::string digests;
  std::error_code ignored;
  for (const std::filesystem::path& file : kube::manifestFilesAt(path)) {
    if (is_regular_file(file, ignored)) digests += digestOf(readTextFile(file));
  }
  return digests;
}

/// Of all files that the runs read, wherever they lie.
std::string digestOfFiles(std::span<const Entry> entries) {
  const auto sourcesOf = [](const Entry& entry) {
    return std::tie(entry.scenario, entry.overrides.nodeGroups, entry.overrides.schedulers);
  };
  std::string digests;
  std::set<std::filesystem::path> seen;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i > 0 && sourcesOf(entries[i]) == sourcesOf(entries[i - 1])) continue;
    for (const auto& path : pathsNamedBy(*entries[i].scenario, entries[i].overrides)) {
      if (seen.insert(path).second) digests += digestAt(path);
    }
  }
  return digests;
}

/// Of all that decides the runs.
std::string idOf(std::span<const Entry> entries) {
  std::string text = digestOfFiles(entries);
  const Document* last = nullptr;
  for (const auto& [scenario, overrides, label] : entries) {
    if (std::exchange(last, scenario.get()) != scenario.get())
      text += toCompactJson(scenario->root);
    text += fmt::format(
        "{} {} {} {} {};", label.name(), overrides.policy ? nameOf(*overrides.policy) : "",
        overrides.seed ? std::to_string(*overrides.seed) : "",
        overrides.autoscalerVersion.value_or(""), fmt::join(overrides.autoscalerFlags, " "));
  }
  return digestOf(text);
}

StudyPlan planOf(const char* kind, std::string title, std::vector<Entry> entries) {
  Study::Identity identity{kind, std::move(title), idOf(entries), std::ssize(entries)};
  return {std::move(identity), std::move(entries)};
}

}  // namespace

std::optional<StudyPlan> planSweep(const DocumentPtr& scenario, const Overrides& overrides) {
  const Field root(*scenario);
  if (!root.isMap() || !root["sweep"]) return std::nullopt;
  const Field sweep = root["sweep"];
  sweep.allowOnly({"nodeGroups", "schedulers", "policy", "version", "flags", "seeds"});
  Matrix matrix({scenario, overrides});
  matrix.addAxis("nodeGroups", sweep["nodeGroups"], [](const Field& value, Entry& entry) {
    entry.overrides.nodeGroups = pathIn(value);
  });
  for (const auto& axis : sweep["schedulers"].entries()) {
    matrix.addAxis(axis.first, axis.second, [&](const Field& value, Entry& entry) {
      entry.overrides.schedulers[axis.first] = pathIn(value);
    });
  }
  if (!overrides.policy) {
    matrix.addAxis("policy", sweep["policy"], [](const Field& value, Entry& entry) {
      entry.overrides.policy = estimator::policyNamed(value.oneOf({"stock", "best"}));
    });
  }
  if (!overrides.autoscalerVersion) {
    matrix.addAxis("version", sweep["version"], [](const Field& value, Entry& entry) {
      readAt(value, [version = value.string()] { return autoscaler::defaultsOf(version); });
      entry.overrides.autoscalerVersion = value.string();
    });
  }
  addFlagAxes(sweep["flags"], overrides, matrix);
  if (!overrides.seed) {
    matrix.addAxis("", sweep["seeds"], [](const Field& value, Entry& entry) {
      entry.overrides.seed = entry.label.seed =
          value.integer(0, std::numeric_limits<std::int64_t>::max());
    });
  }
  std::vector<Entry> entries = matrix.take();
  for (Entry& entry : entries) {
    Label& label = entry.label;
    for (const auto& [name, value] : label.settings)
      label.variant += fmt::format("{}{}={}", label.variant.empty() ? "" : " ", name, value);
    if (label.variant.empty()) label.variant = "as written";
  }
  return planOf("sweep", scenario->source, std::move(entries));
}

StudyPlan planComparison(std::span<const DocumentPtr> scenarios,
                         std::span<const estimator::Policy> policies, const Overrides& overrides) {
  std::vector<std::string> files;
  std::vector<Entry> entries;
  for (const DocumentPtr& scenario : scenarios) {
    if (std::ranges::count(files, scenario->source) > 0)
      throw InputError(fmt::format("--compare: {} is given twice", scenario->source));
    files.push_back(scenario->source);
    const Entry own{scenario, overrides, {scenario->source, {{"scenario", scenario->source}}}};
    if (policies.empty()) entries.push_back(own);
    for (const estimator::Policy policy : policies) {
      Entry& entry = entries.emplace_back(own);
      const std::string name(nameOf(policy));
      entry.overrides.policy = policy;
      entry.label.settings.emplace_back("policy", name);
      entry.label.variant = scenarios.size() > 1 ? scenario->source + ' ' + name : name;
    }
  }
  if (entries.size() < 2)
    throw InputError("--compare needs two scenarios, or one that is not held to a single policy");
  return planOf("comparison", fmt::format("{}", fmt::join(files, ", ")), std::move(entries));
}

}  // namespace gpuscale::simulator
