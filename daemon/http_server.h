#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>

#include "kwok/clock/real_clock.h"

namespace gpuscale::daemon {

struct Page {
  int status = 200;
  std::string contentType = "text/plain; charset=utf-8";
  /// Runs on the server's thread, where a long body holds nothing up. So it owns what it writes.
  std::function<void(std::ostream&)> write;

  static Page text(int status, std::string body);
};

/// Answers GET and HEAD for a few paths, in plain HTTP over IPv4. Requests arrive on its own
/// threads and are handed to the clock's loop. Destroy it on that loop's thread, running or not:
/// requests that still wait get a 503.
class HttpServer {
 public:
  /// By path. They run on the loop.
  using Handlers = std::map<std::string, std::function<Page()>, std::less<>>;

  /// `address` is `host:port`; port 0 picks a free one. Throws InputError if it is malformed, and
  /// SystemError if it can't be had.
  HttpServer(kwok::RealClock& clock, const std::string& address, Handlers handlers);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// With the port that it got.
  [[nodiscard]] const std::string& address() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gpuscale::daemon
