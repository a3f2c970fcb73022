#pragma once

#include <string>

/// Addresses to listen on. Both functions throw InputError unless `address` is `host:port`.
namespace gpuscale::provider {

/// An empty host means every interface.
std::string hostOf(const std::string& address);

/// True for localhost, 127.0.0.0/8 and [::1].
bool isLoopback(const std::string& address);

}  // namespace gpuscale::provider
