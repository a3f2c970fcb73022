#pragma once

#include <functional>
#include <optional>
#include <string>

#include "provider/observer.h"
#include "simulator/result/biographer.h"
#include "simulator/scenario/scenario.h"

namespace gpuscale::simulator {

/// What is to be told of a run, beyond its figures. None of it changes them.
struct Telling {
  /// Hears of each decision, with the time since the start. May be empty.
  std::function<void(Duration, const std::string&)> narrator;
  bool keepsTimeline = false;
  std::optional<std::string> explain;  ///< The pod whose Story is wanted.
  /// Hears often how far the run has come, and how long it is likely to be. May be empty.
  std::function<void(Duration at, Duration span)> progress;
};

/// All that watches a run, simulated or live, and makes its Result.
class Witness {
 public:
  /// Time zero is now. The references must outlive it.
  Witness(kwok::Clock& clock, kwok::Cluster& cluster, const Scenario& scenario,
          const Telling& telling, Recorder::Scope scope, Biographer::WhyUnscheduled why);

  [[nodiscard]] const Recorder& recorder() const { return recorder_; }

  /// Where decisions are to go. Empty if nobody listens.
  autoscaler::Narrator narrator();

  /// Where faults are to go.
  provider::Observer observer();

  void reportProgress() const;

  /// Throws InputError if there is no pod to explain.
  Result finish(Time end, bool hasStepsLeft, autoscaler::KeptNodes kept,
                const Recorder::Explain& explain);

 private:
  kwok::Clock* clock_;
  const Scenario* scenario_;
  const Telling* telling_;
  Time start_;
  Duration span_;
  Recorder recorder_;
  std::optional<Biographer> biographer_;
  Timeline timeline_;
};

}  // namespace gpuscale::simulator
