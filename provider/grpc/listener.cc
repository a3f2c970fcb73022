#include "provider/grpc/listener.h"

#include <fmt/format.h>
#include <grpcpp/server_builder.h>

#include "base/error.h"
#include "provider/grpc/address.h"

namespace gpuscale::provider {

Listener listen(grpc::Service& service, const std::string& address,
                const std::shared_ptr<grpc::ServerCredentials>& credentials, int maxRequestBytes) {
  const std::string host = hostOf(address);
  grpc::ServerBuilder builder;
  // Otherwise a second daemon would share the port without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(maxRequestBytes);
  int port = 0;
  builder.AddListeningPort(host + address.substr(address.rfind(':')), credentials, &port);
  builder.RegisterService(&service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server || port == 0) {
    throw SystemError(fmt::format("cannot listen on {}; is the port in use?", address));
  }
  return {std::move(server), fmt::format("{}:{}", host, port)};
}

}  // namespace gpuscale::provider
