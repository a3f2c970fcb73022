#pragma once

#include <iosfwd>
#include <span>

#include "kwok/metrics/dcgm_collector.h"

namespace gpuscale::kwok {

/// Writes Prometheus's text format, with dcgm-exporter's names and labels. Any thread may call it.
void writeDcgmMetrics(std::span<const Reading> readings, std::ostream& out);

}  // namespace gpuscale::kwok
