#include "daemon/http_server.h"

#include <array>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <sstream>
#include <string_view>
#include <utility>

#include <civetweb.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale::daemon {
namespace {

struct Address {
  std::string host;
  std::int64_t port = 0;
};

Address parseAddress(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const auto port = parseInteger(address.substr(colon + 1));
  // Debian builds CivetWeb without IPv6, and a comma would start a second address.
  if (colon == std::string::npos || address.find_first_of(":,") != colon || !port || *port < 0 ||
      *port > 65535) {
    throw InputError("expected an IPv4 address such as 127.0.0.1:9400, got " + quote(address));
  }
  return {colon == 0 ? "0.0.0.0" : address.substr(0, colon), *port};
}

void send(mg_connection* connection, const Page& page, bool withBody) {
  std::ostringstream body;
  page.write(body);
  const std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nAllow: GET, HEAD\r\n"
      "Connection: close\r\n\r\n",
      page.status, mg_get_response_code_text(connection, page.status), page.contentType,
      body.view().size());
  mg_write(connection, head.data(), head.size());
  if (withBody) mg_write(connection, body.view().data(), body.view().size());
}

}  // namespace

Page Page::text(int status, std::string body) {
  return {.status = status, .write = [body = std::move(body)](std::ostream& out) { out << body; }};
}

struct HttpServer::State {
  kwok::RealClock* clock = nullptr;
  Handlers handlers;
  std::string address;
  mg_context* context = nullptr;

  std::mutex mutex;  // For isClosing, and for the pages that are waited for.
  std::condition_variable changed;
  bool isClosing = false;
  kwok::Lifetime lifetime;

  Page askLoop(const std::function<Page()>& handler) {
    const auto answer = std::make_shared<std::optional<Page>>();
    clock->post(lifetime.guard([this, &handler, answer] {
      Page page = handler();
      const std::scoped_lock lock(mutex);
      *answer = std::move(page);
      changed.notify_all();
    }));
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return answer->has_value() || isClosing; });
    return std::move(*answer).value_or(Page::text(503, "stopping\n"));
  }

  Page pageFor(std::string_view method, std::string_view path) {
    const auto handler = handlers.find(path);
    if (handler == handlers.end()) return Page::text(404, "not found\n");
    if (method != "GET" && method != "HEAD") return Page::text(405, "expected GET\n");
    return askLoop(handler->second);
  }

  static int onRequest(mg_connection* connection) {
    const mg_request_info& request = *mg_get_request_info(connection);
    const std::string_view method = request.request_method;
    const Page page = static_cast<State*>(request.user_data)
                          ->pageFor(method, request.local_uri != nullptr ? request.local_uri : "");
    send(connection, page, method != "HEAD");
    return page.status;
  }
};

HttpServer::HttpServer(kwok::RealClock& clock, const std::string& address, Handlers handlers)
    : state_(std::make_unique<State>()) {
  const auto [host, port] = parseAddress(address);
  state_->clock = &clock;
  state_->handlers = std::move(handlers);
  const std::string ports = fmt::format("{}:{}", host, port);
  auto options =
      std::to_array<const char*>({"listening_ports", ports.c_str(), "num_threads", "4", nullptr});
  mg_callbacks callbacks{};
  callbacks.begin_request = &State::onRequest;
  state_->context = mg_start(&callbacks, state_.get(), options.data());
  if (state_->context == nullptr) {
    throw SystemError(fmt::format("cannot listen on {}; is the port in use?", address));
  }
  mg_server_port bound{};
  mg_get_server_ports(state_->context, 1, &bound);
  state_->address = fmt::format("{}:{}", host, bound.port);
}

HttpServer::~HttpServer() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->isClosing = true;
  }
  state_->changed.notify_all();
  mg_stop(state_->context);  // Joins its threads.
}

const std::string& HttpServer::address() const {
  return state_->address;
}

}  // namespace gpuscale::daemon
