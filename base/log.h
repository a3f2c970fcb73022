#pragma once

#include <string>

/// The daemon's log, on standard error. Any thread may write to it.
namespace gpuscale::log {

/// From now on each line is a JSON object with `time`, `level` and `message`. Call it before any
/// other thread logs.
void useJson();

void info(const std::string& message);
void warning(const std::string& message);

/// The last words of the program. As text they have no time.
void error(const std::string& message);

}  // namespace gpuscale::log
