#pragma once

#include <string>

/// Addresses to listen on. All of these throw InputError unless `address` is `host:port`.
namespace gpuscale::provider {

/// An empty host means every interface.
std::string hostOf(const std::string& address);

/// True for localhost, 127.0.0.0/8 and [::1].
bool isLoopback(const std::string& address);

/// Throws InputError, which starts with `flag`, unless the address is on loopback. `risk` completes
/// "anyone who reaches it can", and `cure` is another way out than --insecure, if there is one.
void refuseOpenAddress(const std::string& flag, const std::string& address, const std::string& risk,
                       const std::string& cure = "");

/// The same for the provider's own --listen, without mutual TLS.
void refuseOpenProvider(const std::string& address);

}  // namespace gpuscale::provider
