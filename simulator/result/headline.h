#pragma once

#include <cstdint>
#include <optional>

#include "base/document/field.h"

namespace gpuscale::simulator {

/// The figures by which runs are compared.
struct Headline {
  Duration simulated{};
  std::optional<double> cost;
  double waitP50 = 0;  ///< In seconds, as are the next two.
  double waitP95 = 0;
  double waitMax = 0;
  double pods = 0;
  double unscheduled = 0;
  double evicted = 0;
  double gpuHoursProvisioned = 0;
  double gpuHoursAllocated = 0;
  std::int64_t finalNodes = 0;

  /// From a result's JSON. Throws InputError.
  static Headline decode(const Field& result);
};

}  // namespace gpuscale::simulator
