#include "provider/grpc/listener.h"

#include <fmt/format.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/server_builder.h>

#include "base/error.h"
#include "base/log.h"
#include "provider/grpc/address.h"

namespace gpuscale::provider {
namespace {

/// gRPC and protobuf would write to standard error in formats of their own.
void routeLibraryLogs() {
  gpr_set_log_function([](gpr_log_func_args* entry) {
    (entry->severity == GPR_LOG_SEVERITY_ERROR ? log::warning
                                               : log::info)(std::string("gRPC: ") + entry->message);
  });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel /*level*/, const char* /*file*/, int /*line*/,
         const std::string& message) { log::warning("protobuf: " + message); });
}

}  // namespace

Listener listen(const std::vector<grpc::Service*>& services, const std::string& address,
                const std::shared_ptr<grpc::ServerCredentials>& credentials, int maxRequestBytes) {
  const std::string host = hostOf(address);
  routeLibraryLogs();
  grpc::ServerBuilder builder;
  // Otherwise a second daemon would share the port without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(maxRequestBytes);
  int port = 0;
  builder.AddListeningPort(host + address.substr(address.rfind(':')), credentials, &port);
  for (grpc::Service* service : services) builder.RegisterService(service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server || port == 0) {
    throw SystemError(fmt::format("cannot listen on {}; is the port in use?", address));
  }
  return {credentials, std::move(server), fmt::format("{}:{}", host, port)};
}

}  // namespace gpuscale::provider
