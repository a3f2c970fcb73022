#pragma once

#include <optional>
#include <string>

#include "base/document/value.h"
#include "base/time.h"

namespace gpuscale::utilization {

/// One thing that keeps a node.
struct Blocker {
  std::string code;    ///< For programs: "NoController". docs/commands.md lists them.
  std::string object;  ///< The pod, node or group at fault.
  std::string message;
  std::optional<Time> until;     ///< When it ends by itself, if it does.
  bool lastsWithItsPod = false;  ///< Nothing but a change to that pod ends it.

  [[nodiscard]] Value toValue() const {
    return Value::map({{"code", code}, {"object", object}, {"message", message}});
  }

  /// For a line that names `node` already.
  [[nodiscard]] std::string describeFor(const std::string& node) const {
    return object == node ? message : object + ": " + message;
  }
};

}  // namespace gpuscale::utilization
