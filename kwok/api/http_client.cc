#include "kwok/api/http_client.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include <curl/curl.h>
#include <fmt/format.h>

#include "kwok/api/credentials.h"

namespace gpuscale::kwok {
namespace {

template <auto kFree>
struct FreeWith {
  void operator()(auto* handle) const { kFree(handle); }
};

using StringList = std::unique_ptr<curl_slist, FreeWith<curl_slist_free_all>>;

void append(StringList& list, const std::string& text) {
  list.reset(curl_slist_append(list.release(), text.c_str()));
}

/// One request on its way.
struct Transfer {
  HttpRequest request;
  bool isSecondTry = false;
  RealClock* clock = nullptr;
  Identity identity;
  std::string received;
  std::array<char, CURL_ERROR_SIZE> error{};
  StringList headers;
  StringList connectTo;
  std::unique_ptr<CURL, FreeWith<curl_easy_cleanup>> handle{curl_easy_init()};

  template <typename T>
  void set(CURLoption option, T value) const {
    curl_easy_setopt(handle.get(), option, value);
  }

  void setPem(CURLoption option, std::string pem) const {
    curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
    if (!pem.empty()) set(option, &blob);
  }

  [[nodiscard]] int status() const {
    long code = 0;  // NOLINT(google-runtime-int): libcurl's type.
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  [[nodiscard]] Duration retryAfter() const {
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RETRY_AFTER, &seconds);
    return std::chrono::seconds(std::min<curl_off_t>(seconds, 3600));
  }
};

std::size_t receive(char* data, std::size_t size, std::size_t count, Transfer* transfer) {
  std::string piece(data, size * count);
  if (transfer->request.onData && transfer->status() == 200) {
    transfer->clock->post(
        [onData = transfer->request.onData, piece = std::move(piece)] { onData(piece); });
  } else {
    transfer->received += piece;
  }
  return size * count;
}

std::string partOf(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, 0);
  const std::unique_ptr<char, FreeWith<curl_free>> owner(text);
  return text != nullptr ? text : "";
}

bool isLoopback(std::string_view host) {
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") &&
          host.find_first_not_of("0123456789.") == std::string_view::npos);
}

void setDestination(Transfer& transfer, const ApiConfig& config) {
  std::string server = config.server;
  const std::unique_ptr<CURLU, FreeWith<curl_url_cleanup>> url(curl_url());
  curl_url_set(url.get(), CURLUPART_URL, server.c_str(), 0);
  const std::string host = partOf(url.get(), CURLUPART_HOST);
  if (!config.tlsServerName.empty()) {
    // libcurl checks the certificate against the URL's host, so that name goes there.
    append(transfer.connectTo, fmt::format("::{}:", host));
    curl_url_set(url.get(), CURLUPART_HOST, config.tlsServerName.c_str(), 0);
    server = partOf(url.get(), CURLUPART_URL);
    if (server.ends_with('/')) server.pop_back();
    transfer.set(CURLOPT_CONNECT_TO, transfer.connectTo.get());
  }
  transfer.set(CURLOPT_URL, (server + transfer.request.path).c_str());
  if (!config.proxyUrl.empty()) {
    transfer.set(CURLOPT_PROXY, config.proxyUrl.c_str());
  } else if (isLoopback(host)) {
    transfer.set(CURLOPT_PROXY, "");  // As kubectl: the environment's proxy is not for loopback.
  }
}

void setSecurity(Transfer& transfer, const ApiConfig& config) {
  transfer.setPem(CURLOPT_CAINFO_BLOB, config.certificateAuthority);
  if (!config.certificateAuthority.empty()) transfer.set(CURLOPT_CAPATH, nullptr);
  if (config.skipTlsVerify) {
    transfer.set(CURLOPT_SSL_VERIFYPEER, 0L);
    transfer.set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
  transfer.setPem(CURLOPT_SSLCERT_BLOB, transfer.identity.certificate);
  transfer.setPem(CURLOPT_SSLKEY_BLOB, transfer.identity.key);
  // As kubectl: a token is not sent in the clear.
  if (!transfer.identity.token.empty() && config.server.starts_with("https://")) {
    append(transfer.headers, "Authorization: Bearer " + transfer.identity.token);
  }
}

void configure(Transfer& transfer, const ApiConfig& config) {
  const HttpRequest& request = transfer.request;
  setDestination(transfer, config);
  setSecurity(transfer, config);
  transfer.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  append(transfer.headers, "Accept: " + request.accept);
  if (!request.body.empty()) {
    append(transfer.headers, "Content-Type: " + request.contentType);
    append(transfer.headers, "Expect:");
    transfer.set(CURLOPT_POSTFIELDS, request.body.data());
    transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  transfer.set(CURLOPT_HTTPHEADER, transfer.headers.get());
  transfer.set(CURLOPT_USERAGENT, "gpuscale");
  // A connection for each request in flight: a busy watch can't hold up a heartbeat.
  transfer.set(CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  transfer.set(CURLOPT_TCP_KEEPALIVE, 1L);
  transfer.set(CURLOPT_NOSIGNAL, 1L);
  transfer.set(CURLOPT_CONNECTTIMEOUT, 10L);
  transfer.set(CURLOPT_TIMEOUT_MS, request.timeout / std::chrono::milliseconds(1));
  transfer.set(CURLOPT_ERRORBUFFER, transfer.error.data());
  transfer.set(CURLOPT_WRITEFUNCTION, receive);
  transfer.set(CURLOPT_WRITEDATA, &transfer);
}

}  // namespace

class HttpClient::Worker {
 public:
  Worker(RealClock& clock, ApiConfig config)
      : clock_(&clock), config_(std::move(config)), credentials_(config_) {
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, 256L);
    thread_ = std::thread([this] { run(); });
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    stopping_ = true;
    curl_multi_wakeup(multi_.get());
    thread_.join();
    for (const auto& [handle, transfer] : transfers_)
      curl_multi_remove_handle(multi_.get(), handle);
  }

  void submit(HttpRequest request) {
    const std::lock_guard lock(mutex_);
    inbox_.push_back(std::move(request));
    curl_multi_wakeup(multi_.get());
  }

 private:
  std::vector<HttpRequest> takeInbox() {
    const std::lock_guard lock(mutex_);
    return std::exchange(inbox_, {});
  }

  void run() {
    while (!stopping_) {
      for (HttpRequest& request : takeInbox()) start(std::move(request), false);
      int count = 0;
      curl_multi_perform(multi_.get(), &count);
      while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
        finish(message->easy_handle, message->data.result);
      }
      curl_multi_poll(multi_.get(), nullptr, 0, 1000, nullptr);
    }
  }

  void start(HttpRequest request, bool isSecondTry) {
    auto transfer = std::make_unique<Transfer>(Transfer{std::move(request), isSecondTry, clock_});
    try {
      transfer->identity = credentials_.current(clock_->now());
    } catch (const std::runtime_error& error) {
      respond(*transfer, {0, error.what()});
      return;
    }
    configure(*transfer, config_);
    CURL* handle = transfer->handle.get();
    curl_multi_add_handle(multi_.get(), handle);
    transfers_.emplace(handle, std::move(transfer));
  }

  void finish(CURL* handle, CURLcode result) {
    curl_multi_remove_handle(multi_.get(), handle);
    const std::unique_ptr<Transfer> transfer = std::move(transfers_.extract(handle).mapped());
    if (result != CURLE_OK) {
      // The long form may quote the proxy's URL, password and all.
      const bool isSafe = config_.proxyUrl.find('@') == std::string::npos;
      const char* detail =
          transfer->error[0] != 0 && isSafe ? transfer->error.data() : curl_easy_strerror(result);
      respond(*transfer, {0, fmt::format("{}: {}", config_.server, detail)});
    } else if (transfer->status() == 401 && credentials_.reject(transfer->identity) &&
               !transfer->isSecondTry) {
      start(std::move(transfer->request), true);
    } else {
      respond(*transfer,
              {transfer->status(), std::move(transfer->received), transfer->retryAfter()});
    }
  }

  void respond(Transfer& transfer, HttpResponse response) {
    clock_->post([onDone = std::move(transfer.request.onDone), response = std::move(response)] {
      onDone(response);
    });
  }

  RealClock* clock_;
  ApiConfig config_;
  std::unique_ptr<CURLM, FreeWith<curl_multi_cleanup>> multi_{curl_multi_init()};
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::vector<HttpRequest> inbox_;  // Guarded by mutex_.

  // The thread's own.
  Credentials credentials_;
  std::map<CURL*, std::unique_ptr<Transfer>> transfers_;
  std::thread thread_;
};

HttpClient::HttpClient(RealClock& clock, ApiConfig config) {
  [[maybe_unused]] static const CURLcode kOnce = curl_global_init(CURL_GLOBAL_DEFAULT);
  worker_ = std::make_unique<Worker>(clock, std::move(config));
}

HttpClient::~HttpClient() = default;

void HttpClient::send(HttpRequest request) {
  if (request.onData) request.onData = lifetime_.guard(std::move(request.onData));
  request.onDone = lifetime_.guard(std::move(request.onDone));
  worker_->submit(std::move(request));
}

std::string escapeForUrl(std::string_view text) {
  const std::unique_ptr<char, FreeWith<curl_free>> escaped(
      curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())));
  return escaped.get();
}

}  // namespace gpuscale::kwok
