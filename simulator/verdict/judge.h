#pragma once

#include <map>
#include <optional>

#include "simulator/result/result.h"
#include "simulator/scenario/scenario.h"

namespace gpuscale::simulator {

/// An earlier result.
struct Baseline {
  std::string source;
  Headline headline;
  cel::Value fields;
  KnownKeys keys;
};

/// What `--baseline` names: one result, or those of a sweep or a comparison.
class Baselines {
 public:
  /// Throws InputError.
  Baselines(const std::filesystem::path& path, Warnings& warnings);

  /// The lone result, or that of the run of this name. Throws InputError if there is none.
  [[nodiscard]] const Baseline& of(const std::string& run) const;

  /// The same for files that hold the same results, wherever they lie.
  [[nodiscard]] const std::string& digest() const { return digest_; }

 private:
  std::string source_;
  std::string digest_;
  std::optional<Baseline> lone_;
  std::map<std::string, Baseline> byRun_;
};

/// How a run is held to its expectations.
struct Judging {
  std::optional<Baselines> baselines;
  bool skipsBaseline = false;  ///< Leaves out the expectations that read it.

  /// Gives the scenario the span of its baseline. `run` is its name among several. Throws
  /// InputError if it has another duration.
  void prepare(Scenario& scenario, const std::string& run = "") const;

  /// Fills in the result's expectations and baseline.
  void judge(const Scenario& scenario, Result& result, Warnings& warnings,
             const std::string& run = "") const;
};

}  // namespace gpuscale::simulator
