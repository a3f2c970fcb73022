#pragma once

#include <span>
#include <string>

#include "simulator/result/result.h"
#include "simulator/study/study.h"

// Plots for a terminal. Each is empty if there is nothing to show.
namespace gpuscale::simulator {

/// Nodes, GPUs in use and pending pods over time, a line each.
std::string plotCourse(const Result& result);

/// Cost against wait. Each variant is shown by its number, counted from 1.
std::string plotVariants(std::span<const Variant> variants);

}  // namespace gpuscale::simulator
