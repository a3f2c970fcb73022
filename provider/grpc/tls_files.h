#pragma once

#include <filesystem>

namespace gpuscale::provider {

/// One side's part in TLS, in PEM files.
struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
  /// Whom it trusts. A server without one asks callers for nothing.
  std::filesystem::path authority;
};

}  // namespace gpuscale::provider
