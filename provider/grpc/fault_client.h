#pragma once

#include <optional>
#include <string>
#include <vector>

#include "provider/faults/fault.h"
#include "provider/grpc/tls_files.h"

namespace gpuscale::provider {

/// The faults of a running daemon.
struct FaultList {
  struct Entry {
    std::string group;
    Fault fault;
    std::string source;
    std::string state;
    std::string start;
    std::string end;  ///< Empty if it never ends.
  };

  std::vector<Entry> entries;
};

Value toValue(const FaultList& list);
std::string toText(const FaultList& list);

/// Switches the faults of a running daemon. Each call waits for its answer, and throws InputError
/// if the daemon finds it wrong, and SystemError if there is none.
struct FaultClient {
  std::string address;
  std::optional<TlsFiles> tls;

  void add(const std::string& group, const Fault& fault) const;
  void clear(const std::string& group, FaultKind kind) const;
  /// Of all groups, if `group` is empty.
  [[nodiscard]] FaultList list(const std::string& group) const;
};

}  // namespace gpuscale::provider
