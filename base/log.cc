#include "base/log.h"

#include <cstdio>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/document/writer.h"
#include "base/text.h"

namespace gpuscale::log {
namespace {

struct Log {
  Log() { logger.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc); }

  void write(spdlog::level::level_enum level, const std::string& message) {
    logger.log(level, isJson ? toCompactJson(printable(message)) : printable(message));
  }

  spdlog::logger logger{"gpuscale", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  bool isJson = false;
};

/// It is never destroyed, as gRPC's threads may outlive main().
Log& theLog() {
  static Log* const kLog = new Log();
  return *kLog;
}

}  // namespace

void useJson() {
  theLog().isJson = true;
  theLog().logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})",
                              spdlog::pattern_time_type::utc);
}

void info(const std::string& message) {
  theLog().write(spdlog::level::info, message);
}

void warning(const std::string& message) {
  theLog().write(spdlog::level::warn, message);
}

void error(const std::string& message) {
  if (theLog().isJson) return theLog().write(spdlog::level::err, message);
  static_cast<void>(std::fputs(("error: " + printable(message) + '\n').c_str(), stderr));
}

}  // namespace gpuscale::log
