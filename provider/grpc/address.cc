#include "provider/grpc/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale::provider {

std::string hostOf(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const auto port = parseInteger(address.substr(colon + 1));
  if (colon == std::string::npos || !port || *port < 0 || *port > 65535) {
    throw InputError("expected an address such as 127.0.0.1:8086, got " + quote(address));
  }
  return colon == 0 ? "[::]" : address.substr(0, colon);
}

bool isLoopback(const std::string& address) {
  const std::string host = hostOf(address);
  in_addr ipv4{};
  const bool isIpv4 = inet_pton(AF_INET, host.c_str(), &ipv4) == 1;
  return host == "localhost" || host == "[::1]" || (isIpv4 && host.starts_with("127."));
}

void refuseOpenAddress(const std::string& flag, const std::string& address, const std::string& risk,
                       const std::string& cure) {
  if (isLoopback(address)) return;
  throw InputError(
      fmt::format("{}: anyone who reaches {} can {}; {}use a loopback address, or give --insecure",
                  flag, address, risk, cure.empty() ? "" : cure + ", "));
}

void refuseOpenProvider(const std::string& address) {
  refuseOpenAddress("--listen", address, "add and delete nodes",
                    "give --tls-cert, --tls-key and --tls-ca");
}

}  // namespace gpuscale::provider
