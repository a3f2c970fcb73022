#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/document/field.h"
#include "kwok/api/call_observer.h"
#include "kwok/api/http_client.h"
#include "kwok/cluster/cluster.h"

namespace gpuscale::kwok {

/// Kubernetes' REST conventions: paths, error bodies, lists in pages, and asking again
/// when the server is too busy.
class RestClient {
 public:
  struct Listing {
    std::vector<kube::ObjectPtr> objects;
    std::string resourceVersion;
  };
  using ListAnswer = std::function<void(const Status&, const Listing&)>;

  /// `warnings`, unless null, hears of fields that are not modelled.
  RestClient(RealClock& clock, ApiConfig config, Warnings* warnings, CallObserver observer);

  /// The path of an object; with an empty name, that of its collection.
  static std::string pathOf(kube::Kind kind, const kube::Key& key);

  /// The encodings in which objects of `kind` are taken. Nodes come by the thousand, and a watch on
  /// them in JSON costs the API server a fifth of the rate at which it can make them.
  static const char* acceptFor(kube::Kind kind);

  /// The Status that an answer amounts to.
  static Status statusOf(const HttpResponse& response);

  /// Sends a request whose answer is an object of `kind`.
  void call(kube::Kind kind, HttpRequest request, Reply reply);

  /// Sends a request whose answer does not matter beyond its status.
  void call(HttpRequest request, Done done);

  void version(VersionReply reply);

  /// All objects of `kind`, in all namespaces.
  void list(kube::Kind kind, ListAnswer answer);

  /// For streams, which the caller reads itself.
  void send(HttpRequest request);

  /// Throws InputError.
  [[nodiscard]] Document parse(std::string_view json) const;

  /// Null, with a line in the log, for an object that can't be read. One such must not blind a
  /// watch.
  static kube::ObjectPtr tryDecode(kube::Kind kind, const Field& field);

 private:
  void listFrom(kube::Kind kind, const std::string& continuation,
                const std::shared_ptr<Listing>& listing, ListAnswer answer);

  Clock* clock_;
  HttpClient http_;
  Warnings* warnings_;
  CallObserver observer_;
  Lifetime lifetime_;
};

}  // namespace gpuscale::kwok
