#pragma once

#include <memory>
#include <string>
#include <vector>

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>

namespace gpuscale::provider {

struct Listener {
  std::shared_ptr<grpc::ServerCredentials> credentials;  ///< They must outlive the server.
  std::unique_ptr<grpc::Server> server;
  std::string address;  ///< With the port that it got.
};

/// Starts serving `services`, which must outlive the result, on `host:port`. Port 0 picks a free
/// one. Throws InputError if the address is malformed, and SystemError if it can't be had.
Listener listen(const std::vector<grpc::Service*>& services, const std::string& address,
                const std::shared_ptr<grpc::ServerCredentials>& credentials, int maxRequestBytes);

}  // namespace gpuscale::provider
