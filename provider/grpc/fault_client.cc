#include "provider/grpc/fault_client.h"

#include <fmt/format.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "base/error.h"
#include "base/table.h"
#include "kwok/clock/real_clock.h"
#include "proto/faults.grpc.pb.h"
#include "provider/grpc/address.h"
#include "provider/grpc/tls.h"

namespace gpuscale::provider {
namespace {

template <typename Request, typename Response>
Response callDaemon(const FaultClient& client,
                    grpc::Status (v1::Faults::Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                    const Request& request) {
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});  // The status says it all.
  grpc::ChannelArguments arguments;
  if (isLoopback(client.address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  v1::Faults::Stub stub(grpc::CreateCustomChannel(
      client.address,
      client.tls ? clientCredentialsOf(*client.tls) : grpc::InsecureChannelCredentials(),
      arguments));
  grpc::ClientContext context;
  context.set_deadline(
      std::chrono::system_clock::time_point(kwok::RealClock().now() + std::chrono::seconds(30)));
  Response response;
  const grpc::Status status = std::invoke(method, stub, &context, request, &response);
  if (status.error_code() == grpc::StatusCode::INVALID_ARGUMENT)
    throw InputError(status.error_message());
  if (!status.ok())
    throw SystemError(fmt::format("the daemon at {}: {}", client.address, status.error_message()));
  return response;
}

}  // namespace

Value toValue(const FaultList& list) {
  return Value::map({{"faults", Value::listOf(list.entries, [](const FaultList::Entry& entry) {
                        return Value::map({{"group", entry.group},
                                           {"fault", encodeFault(entry.fault)},
                                           {"source", entry.source},
                                           {"state", entry.state},
                                           {"start", entry.start},
                                           {"end", entry.end.empty() ? Value() : entry.end}});
                      })}});
}

std::string toText(const FaultList& list) {
  if (list.entries.empty()) return "No faults.\n";
  std::vector<std::vector<std::string>> rows = {
      {"GROUP", "FAULT", "SOURCE", "STATE", "START", "END"}};
  for (const FaultList::Entry& entry : list.entries)
    rows.push_back({entry.group, describe(entry.fault), entry.source, entry.state, entry.start,
                    entry.end.empty() ? "-" : entry.end});
  return formatTable(rows);
}

void FaultClient::add(const std::string& group, const Fault& fault) const {
  v1::AddFaultRequest request;
  request.set_group(group);
  request.set_fault(toCompactJson(encodeFault(fault)));
  callDaemon(*this, &v1::Faults::Stub::Add, request);
}

void FaultClient::clear(const std::string& group, FaultKind kind) const {
  v1::ClearFaultRequest request;
  request.set_group(group);
  request.set_kind(std::string(nameOf(kind)));
  callDaemon(*this, &v1::Faults::Stub::Clear, request);
}

FaultList FaultClient::list(const std::string& group) const {
  v1::ListFaultsRequest request;
  request.set_group(group);
  const v1::ListFaultsResponse response = callDaemon(*this, &v1::Faults::Stub::List, request);
  FaultList list;
  for (const v1::ListFaultsResponse::Entry& entry : response.faults()) {
    const Document fault = readDocument(entry.fault(), {"the daemon's answer"});
    list.entries.push_back({entry.group(), decodeFault(Field(fault)), entry.source(), entry.state(),
                            entry.start(), entry.end()});
  }
  return list;
}

}  // namespace gpuscale::provider
