#pragma once

#include <map>
#include <set>
#include <string>

#include "test/support/control_plane.h"

namespace gpuscale::test {

/// What the chart's service account is granted, beside what the API server's audit log shows it to
/// have asked for. A permission reads "patch nodes/status" or "create events in default", with
/// a resource's API group after a dot.
class Permissions {
 public:
  Permissions();

  /// For ControlPlane::start.
  [[nodiscard]] std::map<std::string, std::string> environment() const;

  [[nodiscard]] std::set<std::string> refused() const { return requests(true); }
  [[nodiscard]] std::set<std::string> unused(ControlPlane& plane) const;

 private:
  [[nodiscard]] std::set<std::string> requests(bool onlyRefused) const;

  TempDir dir_;
};

}  // namespace gpuscale::test
