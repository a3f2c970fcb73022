#pragma once

#include "base/document/field.h"
#include "simulator/scenario/scenario.h"

namespace gpuscale::simulator {

/// Holds a scenario's pods against its `schedulers`. It warns of a pod that its scheduler can't
/// serve as asked, and of each of the `configured` schedulers that no pod names.
void checkSchedulers(const Scenario& scenario,
                     const std::vector<std::pair<std::string, Field>>& configured,
                     Warnings& warnings);

}  // namespace gpuscale::simulator
