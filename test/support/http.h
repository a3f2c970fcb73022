#pragma once

#include <string>

#include "test/support/daemon.h"

namespace gpuscale::test {

/// The body of the answer, followed by its status. The status is 000 if there is no answer.
inline Command curlCommand(const std::string& url, const std::string& method = "GET") {
  return {{"curl", "--silent", "--noproxy", "*", "--write-out", "%{http_code}", "--request", method,
           url}};
}

inline std::string fetch(const std::string& url, const std::string& method = "GET") {
  return runToEnd(curlCommand(url, method)).output;
}

/// The `host:port` that a daemon with --metrics-listen has logged.
inline std::string metricsAddressOf(const Daemon& daemon) {
  const std::string log = daemon.log();
  const std::string before = "metrics are at http://";
  const std::size_t start = log.find(before) + before.size();
  return log.substr(start, log.find('/', start) - start);
}

}  // namespace gpuscale::test
