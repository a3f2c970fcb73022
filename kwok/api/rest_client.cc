#include "kwok/api/rest_client.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "kube/codec/codec.h"
#include "kube/codec/envelope.h"

namespace gpuscale::kwok {
namespace {

using Code = Status::Code;

constexpr const char* kSource = "the API server's answer";
constexpr int kPageSize = 500;

Code codeOf(int httpStatus, std::string_view reason) {
  switch (httpStatus) {
    case 400:
    case 422:
      return Code::kInvalid;
    case 401:
    case 403:
      return Code::kDenied;
    case 404:
      return Code::kNotFound;
    case 409:
      return reason == "AlreadyExists" ? Code::kAlreadyExists : Code::kConflict;
    case 429:
      return Code::kRefused;
    default:
      return Code::kUnavailable;
  }
}

/// The status of `response`, once `read` has taken what it wants from a good one.
template <typename Read>
Status readAnswer(const RestClient& client, const HttpResponse& response, const Read& read) {
  Status status = RestClient::statusOf(response);
  if (!status.ok()) return status;
  try {
    const Document document = client.parse(response.body);
    read(Field(document));
  } catch (const InputError& error) {
    status = {Code::kUnavailable, error.what()};
  }
  return status;
}

}  // namespace

RestClient::RestClient(RealClock& clock, ApiConfig config, Warnings* warnings,
                       CallObserver observer)
    : clock_(&clock),
      http_(clock, std::move(config)),
      warnings_(warnings),
      observer_(std::move(observer)) {}

void RestClient::send(HttpRequest request) {
  using namespace std::chrono_literals;
  HttpRequest once = request;
  once.onDone = [this, request = std::move(request),
                 sent = clock_->now()](const HttpResponse& response) {
    const Time now = clock_->now();
    if (observer_)
      observer_(request.onData ? "WATCH" : request.method, response.status, now - sent);
    if (response.status != 429 || request.triesWhenBusy <= 1) return request.onDone(response);
    HttpRequest again = request;
    --again.triesWhenBusy;
    // A longer wait is left to the caller, who may want something else by then.
    clock_->schedule(now + std::clamp<Duration>(response.retryAfter, 100ms, 1s), Turn::kFirst,
                     lifetime_.guard([this, again] { send(again); }));
  };
  http_.send(std::move(once));
}

std::string RestClient::pathOf(kube::Kind kind, const kube::Key& key) {
  const kube::KindInfo& info = kube::infoOf(kind);
  std::string path =
      fmt::format("/{}/{}", info.apiVersion == "v1" ? "api" : "apis", info.apiVersion);
  if (!key.ns.empty()) path += "/namespaces/" + escapeForUrl(key.ns);
  path += fmt::format("/{}", info.plural);
  if (!key.name.empty()) path += '/' + escapeForUrl(key.name);
  return path;
}

const char* RestClient::acceptFor(kube::Kind kind) {
  return kind == kube::Kind::kNode ? kube::kProtobufOrJson : "application/json";
}

Status RestClient::statusOf(const HttpResponse& response) {
  if (response.status == 0) return {Code::kUnavailable, response.body};
  if (response.status / 100 == 2) return {};
  if (const auto failure = kube::failureInEnvelope(response.body))
    return {codeOf(response.status, failure->reason), failure->message};
  try {
    const Document document = readDocument(response.body, {.source = kSource});
    const Field body(document);
    return {codeOf(response.status, body["reason"].stringOr("")), body["message"].string()};
  } catch (const InputError&) {
    return {codeOf(response.status, ""),
            fmt::format("HTTP status {}: {}", response.status, quote(response.body))};
  }
}

void RestClient::call(kube::Kind kind, HttpRequest request, Reply reply) {
  request.accept = acceptFor(kind);
  request.onDone = [this, kind, reply = std::move(reply)](const HttpResponse& response) {
    kube::ObjectPtr object =
        response.status / 100 == 2 ? kube::nodeInEnvelope(response.body) : nullptr;
    if (object) return reply({}, object);
    const Status status =
        readAnswer(*this, response, [&](const Field& body) { object = kube::decode(kind, body); });
    reply(status, object);
  };
  send(std::move(request));
}

void RestClient::call(HttpRequest request, Done done) {
  request.onDone = [done = std::move(done)](const HttpResponse& response) {
    done(statusOf(response));
  };
  send(std::move(request));
}

void RestClient::version(VersionReply reply) {
  send({.path = "/version",
        .onDone = [this, reply = std::move(reply)](const HttpResponse& response) {
          kube::Version version;
          const Status status = readAnswer(*this, response, [&](const Field& body) {
            // A server that emulates an older release follows that release's rules.
            const Field emulated = body["emulationMinor"];
            version = emulated.hasContent()
                          ? kube::Version{emulated.integer()}
                          : body["gitVersion"].parsed(kube::Version::parse, "a version");
          });
          reply(status, version);
        }});
}

void RestClient::list(kube::Kind kind, ListAnswer answer) {
  listFrom(kind, "", std::make_shared<Listing>(), std::move(answer));
}

void RestClient::listFrom(kube::Kind kind, const std::string& continuation,
                          const std::shared_ptr<Listing>& listing, ListAnswer answer) {
  HttpRequest request{.path = fmt::format("{}?limit={}&continue={}", pathOf(kind, {}), kPageSize,
                                          escapeForUrl(continuation))};
  request.onDone = [this, kind, listing, answer = std::move(answer)](const HttpResponse& response) {
    std::string next;
    const Status status = readAnswer(*this, response, [&](const Field& page) {
      listing->resourceVersion = page["metadata"]["resourceVersion"].string();
      next = page["metadata"]["continue"].stringOr("");
      for (const Field& item : page["items"].items()) {
        if (auto object = tryDecode(kind, item)) listing->objects.push_back(std::move(object));
      }
    });
    if (status.ok() && !next.empty()) {
      listFrom(kind, next, listing, answer);
    } else {
      answer(status, *listing);
    }
  };
  send(std::move(request));
}

Document RestClient::parse(std::string_view json) const {
  return readDocument(json, {.source = kSource, .warnings = warnings_});
}

kube::ObjectPtr RestClient::tryDecode(kube::Kind kind, const Field& field) {
  try {
    return kube::decode(kind, field);
  } catch (const InputError& error) {
    log::warning(fmt::format("{} {} is left out: {}", kube::infoOf(kind).name,
                             field["metadata"]["name"].stringOr(""), error.what()));
    return nullptr;
  }
}

}  // namespace gpuscale::kwok
