#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "simulator/result/headline.h"
#include "simulator/verdict/outcome.h"

namespace gpuscale::simulator {

/// What sets one run of a Study apart.
struct Label {
  std::string variant;  ///< The same for runs that differ only in their seeds.
  std::vector<std::pair<std::string, std::string>> settings;
  std::optional<std::uint64_t> seed;  ///< Only if a sweep varies it.

  /// "policy=best seed=2".
  [[nodiscard]] std::string name() const;
};

struct Run {
  std::int64_t index = 0;
  Label label;
  Value result;
  Headline headline;
  std::vector<Outcome> outcomes;

  /// Throws InputError unless `result` is one.
  static Run of(std::int64_t index, Label label, const Field& result);
};

/// The runs of one variant, taken together.
struct Variant {
  struct Range {
    double min = 0;
    double max = 0;
  };

  Label label;
  std::int64_t runs = 0;
  Headline mean;
  Range cost;
  Range waitP95;
  Verdict verdict = Verdict::kPassed;
  /// No other is as good in cost, in p95 wait and in pods that never ran, and better in one.
  bool isOnFrontier = false;
};

/// Several runs: a sweep, one shard of it, or a comparison.
struct Study {
  struct Identity {
    std::string kind;   ///< "sweep" or "comparison".
    std::string title;  ///< The scenario's file, or the files.
    std::string id;     ///< The same for all shards of one study, and for no other.
    std::int64_t totalRuns = 0;
  };

  Identity identity;
  std::vector<Run> runs;  ///< By index.

  /// In the order of their first runs.
  [[nodiscard]] std::vector<Variant> variants() const;
  /// Of all runs.
  [[nodiscard]] std::vector<Outcome> outcomes() const;
};

/// The JSON that docs/comparing.md describes.
Value toValue(const Study& study);

/// Joins the JSON of all shards of one study. Throws InputError if a run is missing or there twice,
/// or if they are of different studies.
Study mergeShards(std::span<const std::filesystem::path> paths, Warnings& warnings);

/// Warns if runs with nodes left at their ends cover different spans, as their costs then do too.
void warnOfUnequalSpans(const Study& study, Warnings& warnings);

}  // namespace gpuscale::simulator
