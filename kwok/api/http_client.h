#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kwok/api/kubeconfig.h"
#include "kwok/clock/real_clock.h"

namespace gpuscale::kwok {

struct HttpResponse {
  int status = 0;    ///< 0 if no whole answer came.
  std::string body;  ///< For status 0, what went wrong.
  Duration retryAfter{};
};

struct HttpRequest {
  std::string method = "GET";
  std::string path;  ///< With its query, escaped.
  std::string body;
  std::string contentType = "application/json";
  std::string accept = "application/json";
  Duration timeout = std::chrono::seconds(30);
  int triesWhenBusy = 4;  ///< How often a RestClient sends it, while the answer is 429.

  /// If set, the body of a 200 answer comes here piece by piece, and not in the response.
  std::function<void(const std::string&)> onData;
  std::function<void(const HttpResponse&)> onDone;
};

/// Authenticated HTTP to one API server, over kept-alive connections. libcurl runs on a thread of
/// its own; callbacks run on the clock's loop, and stop with this object.
class HttpClient {
 public:
  HttpClient(RealClock& clock, ApiConfig config);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  void send(HttpRequest request);

 private:
  class Worker;

  Lifetime lifetime_;
  std::unique_ptr<Worker> worker_;
};

/// `text` as one segment of a path, or one value of a query.
std::string escapeForUrl(std::string_view text);

}  // namespace gpuscale::kwok
