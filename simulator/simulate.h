#pragma once

#include "simulator/result/witness.h"

namespace gpuscale::simulator {

struct SimulateOptions {
  Telling telling;

  /// Runs the autoscaler at every tick, to check that leaving out idle ones changes nothing. The
  /// scenario then needs a duration.
  bool runsWhenIdle = false;
};

/// Plays `scenario` in virtual time. The same scenario gives the same result, to the byte. Throws
/// InputError for a step that can't be done.
Result simulate(const Scenario& scenario, Warnings& warnings, const SimulateOptions& options = {});

}  // namespace gpuscale::simulator
