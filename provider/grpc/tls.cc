#include "provider/grpc/tls.h"

#include <mutex>
#include <stdexcept>

#include <fmt/format.h>
#include <grpc/grpc_security.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include "base/document/text_file.h"
#include "base/error.h"
#include "base/log.h"

namespace gpuscale::provider {
namespace {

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

struct Pems {
  std::string certificate;
  std::string key;
  std::string authority;

  bool operator==(const Pems&) const = default;
};

Pems readPems(const TlsFiles& files) {
  return {readTextFile(files.certificate), readTextFile(files.key),
          files.authority.empty() ? "" : readTextFile(files.authority)};
}

/// gRPC would report a bad certificate or key only as a port that it can't have.
void checkPems(const Pems& pems, const TlsFiles& files) {
  const auto certificate = parsePem(pems.certificate, PEM_read_bio_X509, X509_free);
  const auto key = parsePem(pems.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  const bool hasAuthority = parsePem(pems.authority, PEM_read_bio_X509, X509_free) != nullptr;
  const bool isPair =
      certificate && key && X509_check_private_key(certificate.get(), key.get()) == 1;
  ERR_clear_error();  // The thread's next handshake would take these errors for its own.
  if (!certificate) throw InputError(files.certificate.string() + ": expected a PEM certificate");
  if (!key)
    throw InputError(files.key.string() + ": expected a PEM private key with no passphrase");
  if (!isPair) {
    throw InputError(fmt::format("{}: is not the key of the certificate {}", files.key.string(),
                                 files.certificate.string()));
  }
  if (!files.authority.empty() && !hasAuthority)
    throw InputError(files.authority.string() + ": expected a PEM certificate");
}

/// gRPC's C++ API has no way to check new files before they replace the old, and its C API has.
class ReloadingCredentials final : public grpc::ServerCredentials {
 public:
  explicit ReloadingCredentials(TlsFiles files)
      : files_(std::move(files)), pems_(readPems(files_)) {
    checkPems(pems_, files_);
    core_.reset(grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            files_.authority.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                     : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
            &ReloadingCredentials::fetch, this)));
  }

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {
    throw std::logic_error("these credentials take no metadata processor");
  }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    return grpc_server_add_http2_port(server, address.c_str(), core_.get());
  }

  static grpc_ssl_certificate_config_reload_status fetch(
      void* self, grpc_ssl_server_certificate_config** config) {
    auto& credentials = *static_cast<ReloadingCredentials*>(self);
    const std::scoped_lock lock(credentials.mutex_);
    const bool isNew = credentials.reload();
    if (std::exchange(credentials.isInUse_, true) && !isNew)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const Pems& pems = credentials.pems_;
    const grpc_ssl_pem_key_cert_pair pair{pems.key.c_str(), pems.certificate.c_str()};
    // gRPC aborts without an authority, even where it asks callers for nothing.
    const std::string& trusted = pems.authority.empty() ? pems.certificate : pems.authority;
    *config = grpc_ssl_server_certificate_config_create(trusted.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  /// True if the files hold a new set that can be used.
  bool reload() {
    try {
      Pems found = readPems(files_);
      if (found == pems_) return false;
      checkPems(found, files_);
      pems_ = std::move(found);
      lastProblem_.clear();
      log::info("reloaded the certificate " + files_.certificate.string());
      return true;
    } catch (const std::runtime_error& error) {
      if (std::exchange(lastProblem_, error.what()) != error.what())
        log::warning("the old certificates stay in use: " + lastProblem_);
      return false;
    }
  }

  TlsFiles files_;
  Owned<grpc_server_credentials> core_{nullptr, grpc_server_credentials_release};
  std::mutex mutex_;  // For the rest.
  Pems pems_;
  bool isInUse_ = false;
  std::string lastProblem_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> serverCredentialsOf(const TlsFiles& files) {
  return std::make_shared<ReloadingCredentials>(files);
}

std::shared_ptr<grpc::ChannelCredentials> clientCredentialsOf(const TlsFiles& files) {
  const Pems pems = readPems(files);
  checkPems(pems, files);
  return grpc::SslCredentials({pems.authority, pems.key, pems.certificate});
}

}  // namespace gpuscale::provider
