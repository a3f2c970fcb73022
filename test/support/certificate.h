#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "test/support/daemon.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

/// A certificate for 127.0.0.1, in files that are deleted with it.
class Certificate {
 public:
  /// With no `issuer` it signs itself, and can sign others.
  explicit Certificate(const Certificate* issuer = nullptr) {
    Command openssl{{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                     "ec_paramgen_curve:P-256", "-nodes", "-subj",
                     "/CN=" + dir_.path().filename().string(), "-addext",
                     "subjectAltName=IP:127.0.0.1", "-keyout", key(), "-out", path()}};
    if (issuer != nullptr)
      openssl.arguments.insert(openssl.arguments.end(),
                               {"-CA", issuer->path(), "-CAkey", issuer->key()});
    const Finished made = runToEnd(openssl);
    if (made.status != 0) throw SystemError("openssl failed: " + made.errors);
  }

  [[nodiscard]] std::string path() const { return dir_.path() / "cert.pem"; }
  [[nodiscard]] std::string key() const { return dir_.path() / "key.pem"; }

  /// `arguments`, with those for mutual TLS with those whom `authority` vouches for.
  [[nodiscard]] std::vector<std::string> withTls(std::vector<std::string> arguments,
                                                 const Certificate& authority) const {
    arguments.insert(arguments.end(),
                     {"--tls-cert", path(), "--tls-key", key(), "--tls-ca", authority.path()});
    return arguments;
  }

  /// `serveArguments`, with those that have the daemon serve the expander on a free port.
  [[nodiscard]] std::vector<std::string> withExpander(
      std::vector<std::string> serveArguments) const {
    serveArguments.insert(
        serveArguments.end(),
        {"--expander-listen", "127.0.0.1:0", "--expander-cert", path(), "--expander-key", key()});
    return serveArguments;
  }

 private:
  TempDir dir_;
};

/// The `host:port` that a daemon with --expander-listen has logged.
inline std::string expanderAddressOf(const Daemon& daemon) {
  const std::string log = daemon.log();
  const std::string before = "the expander is at ";
  const std::size_t start = log.find(before) + before.size();
  return log.substr(start, log.find('\n', start) - start);
}

}  // namespace gpuscale::test
