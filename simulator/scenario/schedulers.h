#pragma once

#include "base/document/field.h"
#include "simulator/scenario/scenario.h"

namespace gpuscale::simulator {

/// Holds a scenario's pods against its `schedulers`. It warns of a pod that its scheduler can't
/// serve as asked, and of a scheduler that no pod names.
void checkSchedulers(const Scenario& scenario, const Field& schedulers, Warnings& warnings);

}  // namespace gpuscale::simulator
