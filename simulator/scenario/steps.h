#pragma once

#include "kube/admission.h"
#include "simulator/scenario/scenario.h"

namespace gpuscale::simulator {

/// Reads the `steps` of a scenario whose other parts are known. `originals` may be null. Throws
/// InputError.
std::vector<Step> readSteps(const Field& steps, const Scenario& scenario,
                            kube::Admission& admission, kube::Originals* originals,
                            Warnings& warnings);

}  // namespace gpuscale::simulator
