#include "autoscaler/expander/server.h"

#include <chrono>

#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include "autoscaler/expander/request.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"
#include "proto/expander.grpc.pb.h"
#include "provider/grpc/listener.h"

namespace gpuscale::autoscaler {
namespace {

/// A request holds every pod of every option, whole.
constexpr int kMaxRequestBytes = 1024 * 1024 * 1024;

class ExpanderService final : public grpcplugin::Expander::Service {
 public:
  ExpanderService(const provider::NodeGroups& groups, ExpanderServer::Log log)
      : groups_(&groups), log_(std::move(log)) {}

  grpc::Status BestOptions(grpc::ServerContext* /*context*/,
                           const grpcplugin::BestOptionsRequest* request,
                           grpcplugin::BestOptionsResponse* response) override {
    if (request->options().empty()) return grpc::Status::OK;
    try {
      choose(decodeRequest(*request, *groups_), *response->add_options());
      return grpc::Status::OK;
    } catch (const InputError& error) {
      log_(fmt::format("the expander refuses a request: {}", error.what()));
      return {grpc::StatusCode::INVALID_ARGUMENT, error.what()};
    }
  }

 private:
  void choose(const Tender& tender, grpcplugin::Option& answer) const {
    const estimator::Award award = judge(tender.work, tender.bids, groups_->accelerators);
    const estimator::Bid& winner = tender.bids[award.winner];
    answer.set_node_group_id(winner.group);
    answer.set_node_count(static_cast<std::int32_t>(winner.nodes));
    answer.set_debug(estimator::describe(award.outbid));
    log_(printable(fmt::format("the expander chooses {}, with {}{}{}", winner.group,
                               counted(winner.nodes, "node"),
                               award.outbid.empty() ? "" : "; passed over ", answer.debug())));
  }

  const provider::NodeGroups* groups_;
  ExpanderServer::Log log_;
};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Null if `pem` holds no T, or only one that needs a passphrase.
template <typename T, typename Read>
Owned<T> parsePem(const std::string& pem, Read read, void (*release)(T*)) {
  const Owned<BIO> text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all);
  const auto noPassphrase = [](char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) {
    return -1;
  };
  return {read(text.get(), nullptr, noPassphrase, nullptr), release};
}

/// gRPC would report a bad certificate or key only as a port that it can't have.
std::shared_ptr<grpc::ServerCredentials> credentialsOf(const ExpanderEndpoint& endpoint) {
  const std::string certificatePem = readTextFile(endpoint.certificate);
  const std::string keyPem = readTextFile(endpoint.key);
  const auto certificate = parsePem(certificatePem, PEM_read_bio_X509, X509_free);
  const auto key = parsePem(keyPem, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (!certificate)
    throw InputError(endpoint.certificate.string() + ": expected a PEM certificate");
  if (!key)
    throw InputError(endpoint.key.string() + ": expected a PEM private key with no passphrase");
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    throw InputError(fmt::format("{}: is not the key of the certificate {}", endpoint.key.string(),
                                 endpoint.certificate.string()));
  }
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({keyPem, certificatePem});
  return grpc::SslServerCredentials(options);
}

}  // namespace

struct ExpanderServer::State {
  State(const provider::NodeGroups& groups, const ExpanderEndpoint& endpoint, Log log)
      : service(groups, std::move(log)),
        listener(provider::listen(service, endpoint.address, credentialsOf(endpoint),
                                  kMaxRequestBytes)) {}

  ExpanderService service;
  provider::Listener listener;
};

ExpanderServer::ExpanderServer(const provider::NodeGroups& groups, const ExpanderEndpoint& endpoint,
                               Log log)
    : state_(std::make_unique<State>(groups, endpoint, std::move(log))) {}

ExpanderServer::~ExpanderServer() {
  // A deadline that has passed: a caller that stalls must not keep the daemon from ending.
  state_->listener.server->Shutdown(std::chrono::system_clock::time_point());
}

const std::string& ExpanderServer::address() const {
  return state_->listener.address;
}

}  // namespace gpuscale::autoscaler
