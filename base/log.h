#pragma once

#include <string>

/// The daemon's log, on standard error. Any thread may write to it.
namespace gpuscale::log {

void info(const std::string& message);
void warning(const std::string& message);

}  // namespace gpuscale::log
