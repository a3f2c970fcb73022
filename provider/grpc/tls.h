#pragma once

#include <memory>

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

#include "provider/grpc/tls_files.h"

// Both throw InputError for a file that can't be used, and quote none of it.
namespace gpuscale::provider {

/// The files are read again for each new connection. While they do not fit together, as in the
/// middle of a rotation, the last set that did stays in use.
std::shared_ptr<grpc::ServerCredentials> serverCredentialsOf(const TlsFiles& files);

std::shared_ptr<grpc::ChannelCredentials> clientCredentialsOf(const TlsFiles& files);

}  // namespace gpuscale::provider
